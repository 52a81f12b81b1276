"""Schemathesis against the running service: no 5xx, and no answer that breaks the schema."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.builds.crowds import crowd, ids_by_name

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


@pytest.mark.slow
@pytest.mark.parametrize("role", ["admin", "user"])
def test_generated_requests_get_sound_answers(service, tmp_path, role):
    service.import_frame(crowd())
    service.recompute()
    key = service.admin_key if role == "admin" else service.sign_up("ada").key
    name, location = "p0" if role == "admin" else "me", ids_by_name(service)["Tower"]
    (tmp_path / "schemathesis.toml").write_text(
        f"""
        [dictionaries.names]
        values = ["{name}"]
        [dictionaries.ids]
        values = [{location}]
        [parameters]
        "path.name" = {{ dictionary = "names", probability = 0.8 }}
        "path.id" = {{ dictionary = "ids", probability = 0.5 }}
        """
    )
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {key}", "--checks", CHECKS, "--seed", "1"),
            *("--max-examples", "30", "--phases", "examples,coverage,fuzzing"),
            # These would take away the caller, whom the other routes need.
            *("--exclude-operation-id-regex", "delete_account|revoke_personal_key"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
