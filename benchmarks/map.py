"""The map page: its script's size, and the time from a pan's end to the updated panel."""

import gzip
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.common import Row, duration
from benchmarks.installs import demo

PANS = 40

# The page writes its view to the address as a pan ends. The clock stops in the first frame in
# which places, routes and experts all show their new answers.
_STOPWATCH = """
const replaceState = history.replaceState.bind(history);
window.nextUpdate = () => new Promise((resolve) => {
  history.replaceState = (...given) => {
    const start = performance.now();
    const check = () => document.querySelector(".loaded[aria-busy=true]")
      ? requestAnimationFrame(check)
      : resolve(performance.now() - start);
    replaceState(...given);
    requestAnimationFrame(check);
  };
});
"""


def script_kb(url: str) -> float:
    with httpx.Client(base_url=url, trust_env=False) as client:
        (script,) = re.findall(r'<script[^>]* src="([^"]+)"', client.get("/").text)
        return len(gzip.compress(client.get(script).content)) / 1000


def pan_ms(url: str) -> list[float]:
    """Pans with the arrow keys, round and round the opening view."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.add_init_script(_STOPWATCH)
        page.goto(url, wait_until="networkidle")
        page.get_by_role("application").focus()
        times = []
        for pan in range(PANS):
            page.evaluate("window.update = nextUpdate(), null")
            page.keyboard.press(f"Arrow{('Left', 'Up', 'Right', 'Down')[pan // 3 % 4]}")
            times.append(page.evaluate("window.update"))
            page.wait_for_timeout(400)
        return times


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, demo(Path(folder)) as install:
        size, times = script_kb(install.url), pan_ms(install.url)
    yield Row("**The map, on the demo**")
    yield Row("Its script, gzipped", f"{size:.0f} kB")
    figures = (duration(ms / 1000) for ms in np.percentile(times, [50, 95]))
    yield Row("A pan to the new panel: median; 95th percentile", "; ".join(figures))
