"""The map, the admin console and the API reference, from the bundled front end."""

from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from app.errors import Unavailable
from app.settings import settings

STATIC = Path(__file__).with_name("static")

router = APIRouter(include_in_schema=False)


@router.get("/")
def map_page() -> Response:
    return _page("index.html")


@router.get("/admin")
def admin_page() -> Response:
    return _page("admin.html")


@router.get("/docs")
def reference_page() -> Response:
    return _page("docs.html")


def _page(name: str) -> Response:
    if not (STATIC / name).exists():
        raise Unavailable("The front end has not been built. Run `npm run build` in frontend/.")
    headers = {
        "Content-Security-Policy": _content_security_policy(),
        "Referrer-Policy": "strict-origin",  # tile servers want one; the path holds the view
        "Cache-Control": "no-cache",
    }
    return FileResponse(STATIC / name, headers=headers)


def _content_security_policy() -> str:
    """Everything comes from here, but for the base map and photos from the listed hosts."""
    tiles = urlsplit(settings().tile_url)
    images = ["'self'", "data:", *settings().photo_hosts]
    if tiles.netloc:
        images.append(f"{tiles.scheme}://{tiles.netloc.replace('{s}', '*')}")
    return (
        f"default-src 'self'; img-src {' '.join(images)}; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
