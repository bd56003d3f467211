"""Drawing and correcting outlines, by hand and with a model's help."""
