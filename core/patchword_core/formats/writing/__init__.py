"""What the writers of all export formats share."""
