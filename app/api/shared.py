"""The tips and photos that people shared at a location."""

from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Path, Response
from pydantic import BaseModel, Field

from app.api.parameters import Limit, PathId, Published
from app.api.responses import Explained, json_response
from app.api.routing import make_router
from app.errors import NotFound
from app.published.shared import Surroundings
from app.settings import settings
from app.store import shared
from app.store.database import transaction

router = make_router("tips and photos")


class Tip(BaseModel):
    text: str
    month: str | None = Field(
        description="Of the visit. Null for a bare tip.", examples=["2024-07"]
    )


class Tips(Explained):
    tips: list[Tip]


class Photo(BaseModel):
    url: str = Field(description="A thumbnail's path on this server, or a link to a listed host.")
    text: str | None
    month: str | None


class Photos(Explained):
    photos: list[Photo]


@router.get("/locations/{id}/tips", response_model=Tips)
def location_tips(catalogue: Published, id: PathId, limit: Limit = 10) -> Response:
    """Shared tips, newest first and without their authors."""
    here = Surroundings(catalogue, catalogue.row_at_path(id))
    with transaction() as connection:
        found = here.newest(partial(shared.tips, connection, here.spots), limit)
    tips = [{"text": tip.text, "month": _month(tip.time)} for tip in found]
    return json_response({"tips": tips} | ({} if tips else {"note": "No tip is shared here yet."}))


@router.get("/locations/{id}/photos", response_model=Photos)
def location_photos(catalogue: Published, id: PathId, limit: Limit = 10) -> Response:
    """Shared photos, likewise. A linked photo is listed only if the operator lists its host."""
    here = Surroundings(catalogue, catalogue.row_at_path(id))
    with transaction() as connection:
        found = here.newest(
            partial(shared.photos, connection, here.spots, settings().photo_hosts), limit
        )
    photos = [
        {
            "url": f"/locations/{id}/photos/{photo.key}.jpg" if photo.key else photo.link,
            "text": photo.text,
            "month": _month(photo.time),
        }
        for photo in found
    ]
    note = "No photo is shared here yet, or none is on a host in TRODDEN_PHOTO_HOSTS."
    return json_response({"photos": photos} | ({} if photos else {"note": note}))


@router.get(
    "/locations/{id}/photos/{key}.jpg",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
)
def photo_thumbnail(
    catalogue: Published, id: PathId, key: Annotated[str, Path(pattern="^[0-9a-f]{32}$")]
) -> Response:
    """A shared photo's thumbnail, for as long as it stays shared."""
    here = Surroundings(catalogue, catalogue.row_at_path(id))
    with transaction() as connection:
        jpeg = shared.thumbnail(connection, here.spots, key)
    if jpeg is None:
        raise NotFound("No such photo is shared here.")
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-cache"})


def _month(time: datetime | None) -> str | None:
    """An exact time could tell whose visit it was."""
    return f"{time:%Y-%m}" if time else None
