"""The trained model, its options, its describer and its stored form."""
