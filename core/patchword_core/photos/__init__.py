"""Work on one photo at a time: recognising it, describing it in workers, and its thumbnail."""
