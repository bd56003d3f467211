"""SQLite stores: photos, predictions, decisions and the cache."""
