"""The steps of check.py."""
