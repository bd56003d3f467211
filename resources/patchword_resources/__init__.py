"""Icons and word lists that ship with Patchword."""
