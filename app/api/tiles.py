"""The trodden paths layer."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Annotated

from fastapi import Path, Response

from app.api.parameters import Published
from app.api.routing import make_router
from app.errors import NotFound
from app.published.catalogue import Catalogue
from app.published.tiles import MAX_ZOOM, draw_tile

router = make_router("tiles")

CACHED_TILES = 2048  # of about 10 kB
Index = Annotated[int, Path(ge=0)]


@router.get(
    "/tiles/paths/{z}/{x}/{y}.png",
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
def paths_tile(
    catalogue: Published, z: Annotated[int, Path(ge=0, le=MAX_ZOOM)], x: Index, y: Index
) -> Response:
    """Where many people have travelled: a 256-pixel web map tile, clear everywhere else."""
    if max(x, y) >= 2**z:
        raise NotFound(f"At zoom {z}, x and y run from 0 to {2**z - 1}.")
    png = catalogue.derived(_tiles)(z, x, y)
    return Response(png, media_type="image/png", headers={"Cache-Control": "public, max-age=60"})


def _tiles(catalogue: Catalogue) -> Callable[[int, int, int], bytes]:
    return lru_cache(CACHED_TILES)(partial(draw_tile, catalogue.build.paths))
