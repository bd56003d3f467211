"""Captions as people keep them, turned into words."""
