"""The dialogs for exports, keywords and suggestions."""
