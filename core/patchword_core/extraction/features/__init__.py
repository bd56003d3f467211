"""The features of segments, patches and whole photos."""
