"""Arrays in, arrays out. The loose modules serve several of the folders."""
