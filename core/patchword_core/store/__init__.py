"""What Patchword keeps: its databases, their backups, the cache and the settings."""
