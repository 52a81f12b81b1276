import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.village import check_ins
from tests.browser.visitor import AXE, Visitor

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 90_000  # a first recompute compiles its kernels


# Playwright keeps an event loop running, so it must be gone before other tests start theirs.
@pytest.fixture(scope="package", autouse=True)
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program or not AXE.exists():
        missing = "`npm ci` has not been run in frontend/" if program else "no Chromium on the PATH"
        give_up = pytest.fail if os.environ.get("TRODDEN_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up(f"The browser tests cannot run: {missing}.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[offline])


@pytest.fixture
def visit(browser):
    """Opens a service's page. The test fails if the page errs or asks anything of another host."""
    visitors = []

    def open_page(service, path="/", *, phone=False, **options):
        size = {"width": 375, "height": 740} if phone else {"width": 1200, "height": 800}
        context = browser.new_context(
            base_url=service.url, viewport=size, reduced_motion="reduce", **options
        )
        context.set_default_timeout(PATIENCE_MS)
        visitors.append(Visitor(context.new_page(), service.url))
        if path:
            visitors[-1].page.goto(path)
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults()] == []


@pytest.fixture
def village(service):
    """A service with a small build of its own, which a test may change."""
    service.import_frame(check_ins(), "--share")
    service.recompute()
    return service
