"""The outline editor: tools that draw on the photo, and the words that they give."""
