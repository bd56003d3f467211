"""What the commands and the window both call."""
