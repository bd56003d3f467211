"""Outlines as arrays: areas, and their overlay on a model's segments."""
