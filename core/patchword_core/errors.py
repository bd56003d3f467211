"""Failures that the user can understand and act on."""

from patchword_core.remedies import Message, Remedy


class PatchwordError(Exception):
    """A failure to show to the user.

    The message is one or two sentences that name the cause and the remedy.
    """

    def __init__(self, *pieces: str | Remedy | Exception) -> None:
        super().__init__(Message(*pieces))


class UnreadableFile(PatchwordError):
    """One file of a batch is bad. The message gives the reason without the file's name."""


class Cancelled(PatchwordError):
    """Raised when the user stops a job."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)
