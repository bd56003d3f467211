"""Making outlines: with clicks, with strokes, from files, and with a model that learns them."""
