"""The manual stays true: its examples run, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

from app.simulation import simulate

ROOT = Path(__file__).parents[2]


def test_the_api_examples_run(service, tmp_path):
    simulate(1, visitors=60, residents=0, tracked_share=0).write(tmp_path / "city")
    service.import_path(tmp_path / "city")
    service.recompute()
    examples = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    strict = 'set -eo pipefail; curl() { command curl -sS --fail-with-body --noproxy "*" "$@"; }\n'
    done = subprocess.run(
        ["bash", "-c", strict + "".join(examples)],
        env={**os.environ, "URL": service.url, "ADMIN_KEY": service.admin_key},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-500:] + done.stderr
    assert "BEGIN:VCALENDAR" in done.stdout
    assert "Colosseo" in done.stdout


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for target in re.findall(r"]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
