"""The folder as a grid, with its words and filters."""
