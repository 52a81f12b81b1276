import re
from pathlib import Path

from app.settings import Settings


def test_the_deployment_page_lists_exactly_the_settings():
    page = (Path(__file__).parents[2] / "docs/deployment.md").read_text()
    listed = re.findall(r"^\| `TRODDEN_(\w+)` \|", page, re.MULTILINE)
    assert sorted(listed) == sorted(name.upper() for name in Settings.model_fields)
