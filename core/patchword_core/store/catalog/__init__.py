"""The catalog's tables: collections, photos, decisions, outlines and predictions."""
