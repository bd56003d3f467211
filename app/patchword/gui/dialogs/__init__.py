"""One module for each dialog, and the views that they share with the wizard."""
