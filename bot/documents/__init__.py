"""The community's own documents: kept up to date in the database, and searched when no intent fits."""
