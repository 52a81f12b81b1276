"""Bringing a database up to the current schema."""

from importlib.resources import files

from sqlalchemy import Connection, column, inspect, select, table

from app.store.database import Lock, lock, transaction

_VERSION = table("alembic_version", column("version_num"))


def migrate() -> None:
    """Apply every pending migration, in one transaction. Safe to run from several processes."""
    with transaction() as connection:
        if revision_of(connection) != revisions()[-1]:
            upgrade(connection)


def upgrade(connection: Connection, revision: str = "head") -> None:
    # Alembic is slow to load, and nearly every command finds nothing to migrate.
    from alembic import command
    from alembic.config import Config

    lock(connection, Lock.MIGRATION)
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def revisions() -> list[str]:
    """Oldest first. Each migration's file is named for its revision."""
    names = (file.name for file in (files("migrations") / "versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name.endswith(".py"))


def revision_of(connection: Connection) -> str | None:
    is_begun = inspect(connection).has_table(_VERSION.name)
    return connection.scalar(select(_VERSION)) if is_begun else None
