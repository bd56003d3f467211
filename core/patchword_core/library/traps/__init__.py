"""Camera traps: a word's sightings, their independent events, and review by burst."""
