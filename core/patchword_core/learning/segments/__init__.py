"""Which word each segment shows, learned from captions by MLBoost."""
