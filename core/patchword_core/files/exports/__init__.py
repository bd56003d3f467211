"""Results in the formats that spreadsheets, labelling tools and training scripts read."""
