"""Which authors' tips and photos have been screened for private locations, and the result."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ARRAY, BigInteger, Connection, cast, exists, func, select, update

from app.store.database import among
from app.store.sharing import HAS_CONTENT
from app.store.tables import install, users, visits


def find_stale_authors(
    connection: Connection, user_ids: Collection[int] | None = None
) -> dict[int, int]:
    """The data version of each user who shares something and was not screened at that version."""
    # POIs give positions to visits that have only a `place`, so their version counts too.
    version = users.c.data_version + select(install.c.data_version).scalar_subquery()
    query = select(users.c.id, version).where(
        users.c.screened_version.is_distinct_from(version),
        exists().where(visits.c.user_id == users.c.id, visits.c.shared),
    )
    if user_ids is not None:
        query = query.where(among(users.c.id, user_ids))
    return dict(connection.execute(query.order_by(users.c.id)).all())


def save_screening(
    connection: Connection, versions: Mapping[int, int], withheld_ids: Sequence[int]
) -> None:
    """Withhold exactly `withheld_ids` among the visits of the users that `versions` maps."""
    is_withheld = among(visits.c.id, withheld_ids)
    is_changed = (
        among(visits.c.user_id, versions) & HAS_CONTENT & (visits.c.withheld != is_withheld)
    )
    connection.execute(update(visits).where(is_changed).values(withheld=is_withheld))
    arrays = (cast(list(values), ARRAY(BigInteger)) for values in (versions, versions.values()))
    rows = func.unnest(*arrays).table_valued("id", "version").render_derived()
    statement = update(users).where(users.c.id == rows.c.id)
    connection.execute(statement.values(screened_version=rows.c.version))
