"""Finding the animal before a fixed camera, and naming it from its crop."""
