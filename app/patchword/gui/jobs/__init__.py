"""Work that runs behind the window."""
