"""Several nodes as one server. Nothing here is imported without a `[cluster]` table."""
