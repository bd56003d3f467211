"""Which words a photo has: the tree CRF, and what feeds or corrects it."""
