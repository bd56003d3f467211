"""The library's private index of every photo's words."""
