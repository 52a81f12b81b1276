from collections import Counter
from dataclasses import dataclass, field

import polars as pl
import pytest

from app import formats
from app.errors import UnreadableFile
from app.formats.batches import SCHEMAS


@dataclass
class Outcome:
    """Everything that reading one path gave."""

    batches: list = field(default_factory=list)
    members: list = field(default_factory=list)
    failures: list = field(default_factory=list)

    def frame(self, kind):
        frames = [batch.frame for batch in self.batches if batch.kind == kind]
        return pl.concat([SCHEMAS[kind].to_frame(), *frames])

    fixes = property(lambda self: self.frame("fixes"))
    visits = property(lambda self: self.frame("visits"))
    pois = property(lambda self: self.frame("pois"))
    skipped = property(lambda self: sum((Counter(b.skipped) for b in self.batches), Counter()))
    notes = property(lambda self: {note for batch in self.batches for note in batch.notes})


@pytest.fixture
def read(tmp_path):
    """Reads bytes, text or a path, and raises as an import would if no file can be read."""

    def read(content, limits=None, **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "upload"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        outcome = Outcome()
        with formats.members(path, limits or formats.Limits()) as members:
            outcome.members = members
            for member in members:
                try:
                    outcome.batches += list(formats.read(member, formats.Options(**options)))
                except UnreadableFile as error:
                    outcome.failures.append((member, error))
        if not outcome.batches:
            raise UnreadableFile(formats.why_empty(outcome.failures))
        return outcome

    return read
