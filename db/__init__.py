"""The SQLite store: tables, queries and migrations."""
