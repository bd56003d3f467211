"""The folder's words: listing, changing and tidying them, and finding photos for new ones."""
