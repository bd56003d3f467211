"""Turning text into keywords."""
