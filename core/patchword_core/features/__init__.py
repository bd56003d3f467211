"""Numbers that describe a photo and its segments."""
