import gzip

import pytest

from app.api import pages
from app.embedded.servers import configured


@pytest.mark.parametrize("page", [pages.map_page, pages.admin_page, pages.reference_page])
def test_only_images_may_come_from_elsewhere_and_only_from_listed_hosts(page):
    listed = {
        "TRODDEN_TILE_URL": "https://{s}.tiles.example/{z}/{x}/{y}.png?key=secret",
        "TRODDEN_PHOTO_HOSTS": "photos.example",
    }
    with configured(listed):
        policy = page().headers["Content-Security-Policy"]
    rules = dict(rule.split(maxsplit=1) for rule in policy.split("; "))
    assert rules.pop("img-src") == "'self' data: photos.example https://*.tiles.example"
    assert rules["default-src"] == "'self'"
    assert set(rules.values()) == {"'self'", "'none'"}


def test_the_maps_script_stays_under_150_kb_gzipped():
    (script,) = pages.STATIC.glob("index-*.js")
    assert len(gzip.compress(script.read_bytes())) < 150_000
