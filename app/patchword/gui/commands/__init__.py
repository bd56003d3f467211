"""What the user can ask of the window, and what each command does."""
