"""SAM 2.1 tiny (Ravi et al., 2024): the mask of an object, from points on it or a box round it."""
