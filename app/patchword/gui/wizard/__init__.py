"""Train from a folder, in five steps."""
