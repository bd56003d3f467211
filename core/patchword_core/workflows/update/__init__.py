"""Bringing a folder's words up to date: `plan` says what that takes, and `running` does it."""
