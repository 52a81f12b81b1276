"""Alembic migrations. `trodden migrate` applies them."""
