"""Finding a library's photos by their words, names, dates or appearance."""
