"""A folder on disk: its files, which photo each one holds, and whether it has changed."""
