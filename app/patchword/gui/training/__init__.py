"""The model: choosing it, training it in the wizard or again, and showing its quality."""
