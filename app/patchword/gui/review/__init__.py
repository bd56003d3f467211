"""Accepting, rejecting and adding words."""
