"""Alembic migrations, which run at start-up."""
