"""Gathering a folder's captions from all of their sources."""
