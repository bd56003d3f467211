"""Taking results out: exports, keywords, tables of totals and work files."""
