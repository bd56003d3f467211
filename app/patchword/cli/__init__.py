"""The commands, one function each. Heavy imports wait until a command runs."""
