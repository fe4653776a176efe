"""Alembic's migrations, which run when the database is opened."""
