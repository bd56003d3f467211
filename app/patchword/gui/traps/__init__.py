"""Camera traps: review by burst, and the table of independent events."""
