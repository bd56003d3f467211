"""What the readers of all label formats share."""
