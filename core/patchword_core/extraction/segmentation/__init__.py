"""Cutting a photo into segments."""
