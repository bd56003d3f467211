"""MLBoost, the tree CRF and their measures. Arrays in, arrays out."""
