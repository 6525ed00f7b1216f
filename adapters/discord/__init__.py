"""Discord, through its gateway and REST API. Importing this package loads no client library."""
