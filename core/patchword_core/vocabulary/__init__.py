"""The user's words: their spelling, their hierarchy and their renames."""
