"""Where one person might go next, and who travels as they do."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from app.api.access import NamedPerson
from app.api.locations import Category
from app.api.parameters import MAX_LIMIT, Bbox, Limit, Published
from app.api.responses import (
    Explained,
    Location,
    LocationProperties,
    feature_collection,
    json_response,
)
from app.api.routing import make_router
from app.geo import Box
from app.ingest.tracing import refresh
from app.published.personal import Wish, recommend, similar_people
from app.published.views import views_of, why_nothing
from app.recommend.model import Method
from app.recommend.similarity import Measure
from app.store import histories
from app.store.database import transaction

router = make_router("recommendations")

_NOTHING_LEFT = "No sight here fits the request that has not been visited already."
_NOBODY = "Nobody with a public name has a history like this one yet."
_NOBODY_AT_ALL = "Nobody in the current build has a history like this one."


class SuggestedProperties(LocationProperties):
    score: float = Field(description="Relative to the first suggestion's, which is 1.")
    reason: str = Field(description="Plain text. It tells of no other person.")
    basis: Method | Literal["borrowed", "categories", "interests"] = Field(
        description="The method that scored it, or what stood in for that."
    )


class Suggested(Location):
    properties: SuggestedProperties


class Recommended(Explained):
    type: Literal["FeatureCollection"]
    features: list[Suggested]
    method: Method
    fallback: str | None = Field(description="Set when the method could not fill the list itself.")


class SimilarPerson(BaseModel):
    name: str = Field(description="Their public name; for an admin, their account's.")
    public_name: str | None
    similarity: float = Field(
        description="Relative to the first person's, which is 1. In quarters, but for an admin."
    )
    measure: Measure


class SimilarPeople(Explained):
    similar: list[SimilarPerson]


@router.get("/users/{name}/recommendations", response_model=Recommended)
def recommendations(
    catalogue: Published,
    person: NamedPerson,
    bbox: Bbox = None,
    method: Method = "auto",
    category: Category = None,
    skip_top: Annotated[
        int, Query(ge=0, le=MAX_LIMIT, description="Leave out this many of the most visited.")
    ] = 0,
    limit: Limit = 10,
) -> Response:
    """Sights that this person has not visited, best first. Their newest data counts at once."""
    with transaction() as connection:
        refresh(connection, person.id)
        wish = Wish(bbox, method, category, skip_top)
        suggestions, fallback = recommend(catalogue, connection, person.id, wish, limit)
    features = [
        catalogue.feature(row, score=score, reason=reason, basis=basis)
        for row, score, reason, basis in suggestions
    ]
    note = None
    if not features:
        note = why_nothing(catalogue, views_of(catalogue).view(bbox or Box()), _NOTHING_LEFT)
    return feature_collection(features, method=method, fallback=fallback, note=note)


@router.get("/users/{name}/similar", response_model=SimilarPeople)
def similar(
    catalogue: Published, person: NamedPerson, measure: Measure = "places", limit: Limit = 10
) -> Response:
    """People with similar histories. Only an admin sees those who chose no public name.

    By `places`, people who share no city follow the others, compared by `categories`.
    """
    is_admin = person.caller.role == "admin"
    with transaction() as connection:
        refresh(connection, person.id)
        found = similar_people(catalogue, connection, person.id, measure, limit, anybody=is_admin)
        accounts = histories.accounts(connection, [alike.user_id for alike in found])
    people = [
        {
            "name": account.name if is_admin else account.public_name,
            "public_name": account.public_name,
            "similarity": similarity,
            "measure": used,
        }
        for user_id, similarity, used in found
        if (account := accounts.get(user_id)) and (is_admin or account.public_name)
    ]
    nobody = catalogue.build.atlas.why_empty or (_NOBODY_AT_ALL if is_admin else _NOBODY)
    return json_response({"similar": people, "note": None if people else nobody})
