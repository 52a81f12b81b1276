"""Keeps `visits.withheld` in step with what each author's data says of their private locations.

It runs in the transaction that shares something, so that nothing shows before it is screened, and
in each recompute for the authors whose data has changed since.
"""

from collections.abc import Collection, Sequence
from itertools import batched

import polars as pl
from sqlalchemy import Connection

from app.ingest import tracing
from app.mining.frames import STAYS, STORED_VISITS
from app.mining.screening import find_withheld_visits
from app.records import POIS, conform
from app.store import evidence, people, pois, screenings

_AUTHORS_PER_BATCH = 1000


def list_stale_batches(connection: Connection, excluded_ids: set[int]) -> list[Sequence[int]]:
    """The authors who need `screen_authors`, without `excluded_ids`."""
    author_ids = sorted(screenings.find_stale_authors(connection).keys() - excluded_ids)
    return list(batched(author_ids, _AUTHORS_PER_BATCH, strict=False))


def screen_authors(connection: Connection, user_ids: Collection[int]) -> None:
    """Screen those of `user_ids` who share anything, if their data has changed."""
    versions = screenings.find_stale_authors(connection, user_ids)
    people.lock_users(connection, versions)
    for author_ids in batched(versions, _AUTHORS_PER_BATCH, strict=False):
        for untraced_ids in tracing.stale_batches(connection, author_ids):
            tracing.refresh(connection, *untraced_ids)
        visits = evidence.read_visits_with_ids(connection, author_ids)
        venues = pois.read_by_place(connection, visits["place"].drop_nulls().unique().to_list())
        is_withheld = find_withheld_visits(evidence.stays(connection, author_ids), visits, venues)
        screened = {author_id: versions[author_id] for author_id in author_ids}
        screenings.save_screening(connection, screened, visits["id"].filter(is_withheld).to_list())


def warm_up() -> None:
    """Load the kernels, so that no request waits for them."""
    visit = pl.DataFrame(
        {"user": 1, "time": 0, "end_time": 86_400, "lon": 1, "lat": 1, "name": "a"}
    )
    find_withheld_visits(STAYS.to_frame(), conform(visit, STORED_VISITS), POIS.to_frame())
