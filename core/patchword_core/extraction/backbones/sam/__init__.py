"""SAM 2.1, which outlines an object from clicks or a box."""
