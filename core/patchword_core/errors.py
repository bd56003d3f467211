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

    @property
    def is_transient(self) -> bool:
        """Whether the system was the cause, as with a locked file, so that a retry may work."""
        cause = self.__cause__
        if isinstance(cause, UnreadableFile):
            return cause.is_transient
        # A decoder's OSError has no number. The system's has.
        return isinstance(cause, MemoryError) or (isinstance(cause, OSError) and bool(cause.errno))


class Cancelled(PatchwordError):
    """Raised when the user stops a job."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)
