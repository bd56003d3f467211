"""The editor's modes. Each answers the mouse in its own way."""
