"""What Myna keeps, in SQLite or PostgreSQL. Each module holds the queries of one subject."""
