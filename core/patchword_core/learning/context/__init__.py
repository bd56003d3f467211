"""Words that go with when and where a photo was taken, and not with its looks."""
