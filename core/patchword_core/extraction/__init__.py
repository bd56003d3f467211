"""Feature extraction: from a photo's pixels to its segments and features."""
