"""The one next step that the window suggests."""
