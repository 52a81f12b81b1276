"""An admin's corrections to locations. They act at once, and outlive recomputes."""

from typing import Any

from fastapi import Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError

from app.api.access import Admin
from app.api.forms import described, form_of
from app.api.parameters import MAX_LIMIT, Limit, Line, PathId, Published, library_of
from app.api.routing import make_router
from app.errors import InvalidInput, NotFound, UnreadableFile
from app.formats.corrections import read_corrections
from app.formats.tables.cells import words
from app.published.catalogue import Catalogue
from app.store import registry
from app.store.database import transaction

router = make_router("operations")


class Correction(BaseModel, extra="forbid"):
    """What is left out stays as it is. A null name or category goes back to what was mined."""

    name: Line | None = None
    category: Line | None = None
    hidden: bool = False


class CorrectionTable(BaseModel, extra="forbid"):
    file: UploadFile = Field(
        description="CSV or xlsx with `id` or `place`, and any of `name`, `category` and `hidden`."
    )


class CorrectedLocation(BaseModel):
    id: int
    name: str | None
    category: str | None
    hidden: bool


class CorrectedLocations(BaseModel):
    locations: list[CorrectedLocation]


@router.get("/admin/locations")
def corrected_locations(
    _: Admin, catalogue: Published, limit: Limit = MAX_LIMIT
) -> CorrectedLocations:
    """The served build's locations that have a correction, hidden ones too."""
    shown = _as_shown(catalogue, catalogue.overlay.corrections["id"].to_list())
    return CorrectedLocations(locations=shown.locations[:limit])


@router.patch("/admin/locations/{id}")
def correct_location(
    request: Request, _: Admin, catalogue: Published, id: PathId, correction: Correction
) -> CorrectedLocation:
    """Rename, recategorise, hide or show a location."""
    current = catalogue.ids[catalogue.row_of(id, hidden_too=True)]
    return _apply(request, {current: correction.model_dump(exclude_unset=True)}).locations[0]


@router.post("/admin/locations", openapi_extra=described(CorrectionTable))
async def correct_locations(request: Request, _: Admin, catalogue: Published) -> CorrectedLocations:
    """Apply a table of corrections, whole or not at all. Answers with the locations it changed."""
    async with form_of(request, CorrectionTable) as given:
        content = await given.file.read()
    return await run_in_threadpool(lambda: _apply(request, _changes(catalogue, content)))


def _changes(catalogue: Catalogue, content: bytes) -> dict[int, dict[str, Any]]:
    """By location id, the table's cells that differ from what is shown."""
    try:
        table = read_corrections(content)
    except UnreadableFile as error:
        raise InvalidInput(f"Nothing was changed: {error}.") from None
    locations = catalogue.locations
    shown = {name: words(locations[name]).to_list() for name in ("name", "category")}
    shown["hidden"] = locations["hidden"].to_list()
    by_place = dict(locations.select("place", "id").drop_nulls().iter_rows())
    changes: dict[int, dict[str, Any]] = {}
    for cells in table.iter_rows(named=True):
        try:
            row = catalogue.row_of(_id_of(cells, by_place), hidden_too=True)
            new = {key: cells[key] for key in shown if cells[key] not in (None, shown[key][row])}
            _add(changes.setdefault(catalogue.ids[row], {}), new)
        except (NotFound, InvalidInput) as error:
            raise InvalidInput(f"Nothing was changed. Row {cells['row']}: {error}") from None
    return {id: values for id, values in changes.items() if values}


def _id_of(cells: dict[str, Any], by_place: dict[str, int]) -> int:
    if cells["id"] is not None:
        return int(cells["id"])
    if cells["place"] is None:
        raise InvalidInput("It has neither an id nor a place.")
    if cells["place"] not in by_place:
        raise NotFound(f"No published location has the place {cells['place'][:200]!r}.")
    return by_place[cells["place"]]


def _add(change: dict[str, Any], new: dict[str, Any]) -> None:
    try:
        Correction.model_validate(new)
    except ValidationError:
        raise InvalidInput("A name or category is one line of up to 200 characters.") from None
    for key, value in new.items():
        if change.setdefault(key, value) != value:
            raise InvalidInput(f"An earlier row gives this location another {key}.")


def _apply(request: Request, changes: dict[int, dict[str, Any]]) -> CorrectedLocations:
    if wanted := {id: values for id, values in changes.items() if values}:
        with transaction() as connection:
            registry.correct(connection, wanted)
    library = library_of(request)
    library.refresh()
    return _as_shown(library.catalogue, list(changes))


def _as_shown(catalogue: Catalogue, ids: list[int]) -> CorrectedLocations:
    shown = catalogue.locations.filter(catalogue.locations["id"].is_in(ids))
    return CorrectedLocations.model_validate({"locations": shown.to_dicts()})
