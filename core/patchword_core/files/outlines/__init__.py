"""Outlines that other programs wrote: mask files, and the shapes in label files."""
