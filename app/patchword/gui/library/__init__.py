"""The folder as a grid: its listing, filters and thumbnails."""
