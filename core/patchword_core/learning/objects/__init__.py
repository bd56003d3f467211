"""Objects: finding, separating and counting things, from the frozen backbone's tokens."""
