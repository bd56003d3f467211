"""Reading and writing images, captions, keywords, exports and models."""
