"""Tables of captions: CSV, TSV, xlsx and JSON records."""
