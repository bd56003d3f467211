"""One photo, with its outlined and named segments."""
