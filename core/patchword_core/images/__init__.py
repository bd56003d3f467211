"""Decoding photos of any supported format, and reading their metadata."""
