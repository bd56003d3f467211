"""A reader for each program's label files. `dispatch.READERS` lists them."""
