"""The served build under its overlay: the only thing that public routes read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, cast

import orjson
import polars as pl

from app.arrays import Bools, Floats
from app.errors import Moved, NotFound
from app.mining.frames import ROOT_LEVEL
from app.published.build import Build
from app.published.overlay import Overlay, corrected

_PROPERTIES = (
    "name",
    "category",
    "place",
    "level",
    "parent",
    "visitors",
    "visits",
    "typical_stay_minutes",
    "radius_m",
    "categories",
    "role",
)


@dataclass(frozen=True, eq=False)
class Catalogue:
    """It never changes: a new build or overlay makes a new one. A `row` indexes `locations`."""

    build: Build
    overlay: Overlay
    build_id: int | None = None
    built_at: datetime | None = None
    _derived: dict[object, object] = field(default_factory=dict)

    @cached_property
    def locations(self) -> pl.DataFrame:
        """The build's, corrected."""
        return corrected(self.build.locations, self.overlay.corrections).rechunk()

    @cached_property
    def visible(self) -> Bools:
        return ~self.locations["hidden"].to_numpy()

    @cached_property
    def ids(self) -> list[int]:
        return self.locations["id"].to_list()

    def row_of(self, location_id: int, *, hidden_too: bool = False) -> int:
        """The row of this id, or of the location that it was merged into."""
        now, seen = location_id, set()
        while now not in self._rows and now in self.overlay.redirects and now not in seen:
            seen.add(now)
            now = self.overlay.redirects[now]
        row = self._rows.get(now)
        if row is None or not (hidden_too or self.visible[row]):
            raise NotFound(f"No location {location_id} is published.")
        return row

    def row_at_path(self, location_id: int) -> int:
        """The same for an id in a URL's path, where a merged one redirects."""
        row = self.row_of(location_id)
        if self.ids[row] != location_id:
            raise Moved(location_id, self.ids[row])
        return row

    def feature(self, row: int, region_level: int = ROOT_LEVEL, **extra: Any) -> orjson.Fragment:
        """GeoJSON, ready for orjson, with `interest` as within the region on that level."""
        interest = self.interest[region_level - ROOT_LEVEL, row]
        rest = orjson.dumps({"interest": interest, **extra}, option=orjson.OPT_SERIALIZE_NUMPY)
        return orjson.Fragment(b"%b,%b}" % (self._openings[row], rest[1:]))

    @cached_property
    def interest(self) -> Floats:
        """The ranking's, as it is shown."""
        exact = self.build.ranking.interest
        shown = pl.Series(exact.ravel()).round_sig_figs(self.build.rules.digits)
        return shown.to_numpy().reshape(exact.shape)

    def shown(self, score: float) -> float:
        """Any other score, as it is shown."""
        return float(f"{score:.{self.build.rules.digits}g}")

    def derived[Derived](self, make: Callable[[Catalogue], Derived]) -> Derived:
        """What `make` gives for this catalogue, worked out once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(Derived, self._derived[make])

    def warm(self) -> None:
        for index in ("visible", "interest", "_rows", "_openings"):
            getattr(self, index)

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {location_id: row for row, location_id in enumerate(self.ids)}

    @cached_property
    def _openings(self) -> list[bytes]:
        """Each row's Feature, up to where its properties would close."""
        parent = pl.when(pl.col("parent") >= 0).then("parent")
        mined = pl.when(pl.col("visitors") > 0)
        shown = self.locations.with_columns(
            parent=pl.when(~pl.col("hidden").gather(parent)).then(pl.col("id").gather(parent)),
            visitors=mined.then("visitors"),
            visits=mined.then("visits"),
        )
        feature = pl.struct(
            type=pl.lit("Feature"),
            id="id",
            geometry=pl.struct(
                type=pl.lit("Point"), coordinates=pl.concat_list(pl.col("lon", "lat").round(6))
            ),
            properties=pl.struct(_PROPERTIES),
        )
        opening = feature.struct.json_encode().str.head(-2).cast(pl.Binary)
        return shown.select(opening).to_series().to_list() if len(shown) else []
