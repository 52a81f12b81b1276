"""`trodden keys`."""

import click


@click.group()
def keys() -> None:
    """Make, list and revoke API keys."""


@keys.command()
@click.option("--admin", is_flag=True, help="For an operator.")
@click.option("--app", is_flag=True, help="For a backend that signs people up and acts for them.")
@click.option("--user", metavar="NAME", help="For a person, who is signed up if new.")
@click.option("--tracker", is_flag=True, help="With --user: a key that only adds fixes.")
def create(admin: bool, app: bool, user: str | None, tracker: bool) -> None:
    """Print a new key. It cannot be shown again."""
    if admin + app + bool(user) != 1:
        raise click.UsageError("Give one of --admin, --app and --user NAME.")
    if tracker and not user:
        raise click.UsageError("--tracker needs --user NAME.")
    from app.embedded import servers
    from app.store import keys as stored
    from app.store import people
    from app.store.database import transaction

    with servers.available(), transaction() as connection:
        if user:
            user_id = people.find_or_create(connection, user)
            key = stored.create(connection, "tracker" if tracker else "user", user_id)
        else:
            key = stored.create(connection, "admin" if admin else "app")
    click.echo(key)


@keys.command("list")
def list_() -> None:
    """Show each key's id, kind, last characters and owner."""
    from app.embedded import servers
    from app.store import keys as stored
    from app.store.database import transaction

    with servers.available(), transaction() as connection:
        for key in stored.every(connection):
            click.echo(f"{key.id}\t{key.role}\t…{key.hint}\t{key.created_at:%F}\t{key.user or ''}")


@keys.command()
@click.argument("key_id", metavar="ID", type=click.IntRange(1, 2**63 - 1))
def revoke(key_id: int) -> None:
    """Stop a key from working, by the id that `list` shows."""
    from app.embedded import servers
    from app.store import keys as stored
    from app.store.database import transaction

    with servers.available(), transaction() as connection:
        owners = {key.id: key.user_id for key in stored.every(connection)}
        stored.revoke(connection, key_id, owners.get(key_id))
