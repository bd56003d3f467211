"""What the window knows, in small objects that hold no widgets."""
