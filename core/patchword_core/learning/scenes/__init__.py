"""Which photos are alike: copies, bursts, shoots, and those that stand for many."""
