"""How good words and regions are, and how far those figures can be trusted."""
