"""Objects and regions: their geometry, importing them from files, and editing them."""
