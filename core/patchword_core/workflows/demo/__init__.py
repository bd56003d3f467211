"""The demo: preparing its folder and model, and going round the loop without a window."""
