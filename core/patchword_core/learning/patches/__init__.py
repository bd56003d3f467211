"""Regions finer than the cut: a classifier of patches, taught by outlines, answers and captions."""
