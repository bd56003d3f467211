"""Reading a folder: its photos, their captions, and what Patchword itself wrote among them."""
