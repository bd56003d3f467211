"""Learns words from captioned photos."""
