"""Checks the place ids of an import's files against the stored POIs and visits."""

from collections.abc import Iterator, Sequence

import polars as pl
from sqlalchemy import Connection

from app.formats.batches import Locate
from app.ingest import collisions
from app.ingest.contents import Content
from app.ingest.terms import Terms
from app.store import pois, visits


def check_place_ids(
    connection: Connection,
    new_files: Sequence[Content],
    all_files: Sequence[Content],
    locate: Locate,
    terms: Terms,
) -> list[str]:
    """Raise Conflict if ids of `new_files` collide; else return notes on those left unverified.

    `all_files` also has the import's files that are stored already. `locate` gives the stored
    positions that the importer may compare with.
    """
    named_places = [(file.name, pl.concat(file.places)) for file in new_files if file.places]
    if not named_places:
        return []
    claimed = pl.concat(places for _, places in named_places)
    stored = locate(claimed["place"].unique().to_list())
    collisions.refuse_collisions(named_places, stored)

    notes: list[str] = []
    if not terms.place_prefix:  # a prefix says which source the ids belong to
        own_places = pl.concat(places for file in all_files for places in file.places)
        notes += filter(None, _check_id_matches(connection, claimed, own_places, stored))
    positioned = pl.concat([stored, claimed.select(stored.columns)]).drop_nulls()
    if unpositioned_count := claimed.join(positioned, "place", "anti")["place"].n_unique():
        notes.append(
            f"Place ids without a position: {unpositioned_count:,}. Their visits and tips will "
            "count once a POI table gives them one."
        )
    return notes


def _check_id_matches(
    connection: Connection, claimed: pl.DataFrame, own_places: pl.DataFrame, stored: pl.DataFrame
) -> Iterator[str | None]:
    """Check new visits against stored POIs, then new POIs against stored visits."""
    new_visits = claimed.join(own_places.drop_nulls("lon"), "place", "anti")
    stored_pois = pois.read_by_place(connection, new_visits["place"].to_list())
    yield collisions.check_id_matches(new_visits, stored_pois)
    new_pois = claimed.filter("is_poi").join(stored, "place", "anti")
    stored_visits = visits.read_unpositioned_categories(connection, new_pois["place"].to_list())
    yield collisions.check_id_matches(stored_visits, new_pois)
