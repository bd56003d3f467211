"""The label tree: which words occur together."""
