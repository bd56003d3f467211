"""What every feature shares: the session, the open folder and the settings."""
