"""Superpixels, their affinities and normalized cuts. Arrays in, arrays out."""
