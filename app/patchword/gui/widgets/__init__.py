"""Small parts that every screen uses. Whatever a user typed stays plain text in them."""
