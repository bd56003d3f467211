"""The `patchword` command and its window."""
