"""The menu bar, the tool bar and the status bar."""
