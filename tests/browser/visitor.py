"""A page in the browser, with the steps that many tests take."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"


class Visitor:
    def __init__(self, page, origin):
        self.page = page
        self._errors, self._requests, self._expected = [], [], []
        self._own = (f"{origin}/", f"blob:{origin}/", "data:")
        page.on("console", self._hear)
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.on("request", lambda request: self._requests.append(request.url))

    def expect_refusal(self, path):
        """Chromium logs each failed request as an error. Those under this path are meant."""
        self._expected.append(f"Failed to load resource.*{re.escape(path)}")

    def faults(self):
        errors = [e for e in self._errors if not any(re.match(it, e) for it in self._expected)]
        return errors + [url for url in self._requests if not url.startswith(self._own)]

    def address(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def section(self, title):
        return self.page.get_by_role("region", name=title)

    def names_in(self, title):
        return self.section(title).locator("li strong")

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def unfold(self, title):
        """Open or close a fold, and give it."""
        summary = self.page.locator("summary", has_text=title).first
        summary.click()
        return summary.locator("..")

    def confirm(self, button):
        verb = button.inner_text()
        button.click()
        self.page.get_by_role("dialog").get_by_role("button", name=verb).click()

    def sign_in(self, key):
        self.field("Key").fill(key)
        self.field("Key").press("Enter")
        expect(self.button("Sign out")).to_be_visible()
        return self

    def drop(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content.encode()}
        self.page.locator("input[type=file]").set_input_files(file)

    def download(self, button):
        with self.page.expect_download() as started:
            self.button(button).click()
        return Path(started.value.path())

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def settle(self):
        expect(self.page.locator("[aria-busy=true], .skeleton")).to_have_count(0)

    def audit(self):
        """Assert that axe finds nothing serious, and that nothing is wider than the screen."""
        self.settle()
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        findings = self.page.evaluate(
            "axe.run({resultTypes: ['violations']}).then(r => r.violations)"
        )
        serious = [
            (finding["id"], [node["html"] for node in finding["nodes"]])
            for finding in findings
            if finding["impact"] in ("serious", "critical")
        ]
        assert serious == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def _hear(self, message):
        if message.type == "error":
            self._errors.append(f"{message.text} at {message.location['url']}")
