"""Reading one file, whatever its format."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from app.errors import UnreadableFile
from app.formats import batches
from app.formats.archives import Member, unpacking
from app.formats.batches import Batch, Column, NoLocationData, Options
from app.formats.recognition import HEAD_BYTES, recognise

_FILES_NAMED = 3


def read(member: Member, options: Options) -> Iterator[Batch]:
    """The file's rows in bounded batches, with positions in WGS 84.

    Raises UnreadableFile, perhaps after some batches, if the file is damaged or ambiguous, and
    NoLocationData if it is sound but has nothing to import.
    """
    rows = 0
    skipped: Counter[str] = Counter()
    with unpacking(), member.open() as stored:
        stream = member.unpacked(stored)
        found = recognise(stream.read(HEAD_BYTES))
        stream.seek(0)
        for batch in found.load()(stream, options):
            if batch.kind == "pois" and not options.kind and "Takeout/" in member.name:
                # POIs are public, and these would be someone's own labels, such as "Home".
                raise NoLocationData("it holds someone's saved places", batches.SAVED_PLACE)
            rows += batch.rows
            skipped.update(batch.skipped)
            batch.format, batch.progress = found.name, min(stored.tell() / member.size, 1.0)
            batch.columns = _standard(batch.columns, options)
            yield batch
    if not rows:
        raise _why_no_rows(found.name, skipped)


def why_empty(failures: Sequence[tuple[Member, UnreadableFile]]) -> str:
    """One message for a path whose every file was refused, with the most telling causes."""
    if not failures:
        return "The folder or archive holds no files."
    if len(failures) == 1:
        return f"{failures[0][0].name}: {failures[0][1]}"
    for _, error in failures:
        if isinstance(error, NoLocationData) and error.advice:
            return f"The files hold no location data: {error.advice}."
    ranked = sorted(failures, key=lambda failure: _dullness(failure[1]))
    causes = [f"{member.name}: {error}" for member, error in ranked[:_FILES_NAMED]]
    return f"None of the {len(failures):,} files holds usable location data. {'; '.join(causes)}"


def _dullness(error: UnreadableFile) -> int:
    if not isinstance(error, NoLocationData):
        return 0
    return 2 if error.reason == batches.NOT_LOCATION_DATA else 1


def _standard(columns: Mapping[str, Column], options: Options) -> dict[str, Column]:
    standard = {name: _without_nul(column) for name, column in columns.items()}
    if columns and options.datum != "wgs84":
        from app.formats.datums import to_wgs84

        given = np.asarray(columns["lon"]), np.asarray(columns["lat"])
        standard["lon"], standard["lat"] = to_wgs84(*given, options.datum)
    return standard


def _without_nul(column: Column) -> Column:
    """PostgreSQL cannot store the character NUL."""
    if not isinstance(column, pl.Series) or column.dtype != pl.String:
        return column
    has_nul = "\0" in column.str.join().item()
    return column.str.replace_all("\0", "", literal=True) if has_nul else column


def _why_no_rows(format_name: str, skipped: Counter[str]) -> UnreadableFile:
    if skipped[batches.BAD_TIME]:
        return UnreadableFile("its times cannot be read: write them as 2024-05-04T10:30:00+02:00")
    if skipped[batches.NO_TIME]:
        return NoLocationData("its points have no timestamps", "no timestamps")
    if skipped[batches.PLANNED]:
        return NoLocationData(
            "it is a planned route, with no timestamps of a real journey", batches.PLANNED
        )
    if skipped[batches.SAVED_PLACE]:
        return NoLocationData(
            "it has only saved places and no track with timestamps: "
            "give --kind pois or --kind visits to import them",
            batches.SAVED_PLACE,
        )
    if skipped[batches.NO_POSITION]:
        return NoLocationData("it has no GPS positions", "no GPS positions")
    if skipped:
        return UnreadableFile(f"no row can be used: {skipped.most_common(1)[0][0]}")
    return NoLocationData(f"this {format_name} file holds no GPS positions or places", "no rows")
