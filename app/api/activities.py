"""What to do at a location, and where people go before and after it."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field
from scipy import sparse

from app.api.parameters import MAX_LIMIT, Limit, PathId, Published
from app.api.responses import (
    Explained,
    Location,
    LocationProperties,
    feature_collection,
    json_response,
)
from app.api.routing import make_router
from app.published.catalogue import Catalogue

router = make_router("activities")

Direction = Annotated[
    Literal["both", "next", "previous"],
    Query(description="`next`: where people go afterwards. `previous`: where they came from."),
]


class KnownActivity(BaseModel):
    name: str


class KnownActivities(BaseModel):
    activities: list[KnownActivity]


class Activity(KnownActivity):
    score: float = Field(description="Up to 1, when every visitor does it.")
    evidence: Literal["observed", "inferred"]


class LocationActivities(Explained):
    activities: list[Activity]


class RelatedProperties(LocationProperties):
    score: float = Field(description="The correlation, as a share of the strongest one listed.")
    next: float | None = Field(description="The same, for going there afterwards.")
    previous: float | None = Field(description="The same, for having come from there.")


class RelatedLocation(Location):
    properties: RelatedProperties


class RelatedLocations(Explained):
    type: Literal["FeatureCollection"]
    features: list[RelatedLocation]


@router.get("/activities", response_model=KnownActivities)
async def known_activities(catalogue: Published, limit: Limit = MAX_LIMIT) -> Response:
    """The words that `activity` takes: all of them, unless `limit` says otherwise."""
    names = catalogue.build.activities.names[:limit]
    return json_response({"activities": [{"name": name} for name in names]})


@router.get("/locations/{id}/activities", response_model=LocationActivities)
async def location_activities(catalogue: Published, id: PathId, limit: Limit = 10) -> Response:
    """What people were `observed` to do there, and then what is `inferred` from its POIs."""
    found = catalogue.build.activities.at(catalogue.row_at_path(id))[:limit]
    if not found:
        note = "There is nothing to go on: too few tips here, and no POI that suggests an activity."
        return json_response({"activities": [], "note": note})
    activities = [
        {"name": name, "score": score, "evidence": "observed" if observed else "inferred"}
        for name, score, observed in found
    ]
    return json_response({"activities": activities})


@router.get("/locations/{id}/related", response_model=RelatedLocations)
async def related_locations(
    catalogue: Published, id: PathId, direction: Direction = "both", limit: Limit = 10
) -> Response:
    """The locations that people visit on the same trip, the most strongly correlated first."""
    row, correlations = catalogue.row_at_path(id), catalogue.build.correlations
    ways = {
        "next": _visible_in_row(catalogue, correlations.following, row),
        "previous": _visible_in_row(catalogue, correlations.preceding, row),
    }
    scores = ways.get(direction, {})
    if direction == "both":
        after, before = ways.values()
        scores = {to: max(after.get(to, 0), before.get(to, 0)) for to in after | before}
    if not scores:
        people = catalogue.build.rules.min_visitors
        note = f"Fewer than {people} people have gone between here and any one other location."
        return feature_collection([], note=note)

    best = sorted(sorted(scores), key=scores.__getitem__, reverse=True)[:limit]

    def shown(score: float | None) -> float | None:
        """Coarse, since an exact sum would tell of the single people in it."""
        return score and max(round(score / scores[best[0]], 2), 0.01)

    return feature_collection(
        [
            catalogue.feature(
                to,
                score=shown(scores[to]),
                next=shown(ways["next"].get(to)),
                previous=shown(ways["previous"].get(to)),
            )
            for to in best
        ]
    )


def _visible_in_row(catalogue: Catalogue, matrix: sparse.csr_array, row: int) -> dict[int, float]:
    run = slice(matrix.indptr[row], matrix.indptr[row + 1])
    rows, scores = matrix.indices[run], matrix.data[run]
    visible = catalogue.visible[rows]
    return dict(zip(rows[visible].tolist(), scores[visible].tolist(), strict=True))
