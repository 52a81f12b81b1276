from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy.dialects.postgresql.base import PGDialect

from app.store.database import transaction
from app.store.tables import Point, metadata


def test_the_migrations_lead_to_the_tables_that_the_code_expects(database, monkeypatch):
    monkeypatch.setitem(PGDialect.ischema_names, "geometry", lambda *_: Point())
    with transaction() as connection:
        options = {"include_name": lambda name, *_: name != "spatial_ref_sys"}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, metadata) == []
