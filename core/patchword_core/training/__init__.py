"""From captions and decisions to a fitted model, and scoring one."""
