"""Failures whose message is meant for the user. They know nothing of HTTP or exit codes."""


class TroddenError(Exception):
    """A failure with a known cause. `details` join the message in a problem document."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


class InvalidInput(TroddenError):
    """A parameter is wrong, or asks for something that cannot be done."""


class UnreadableFile(InvalidInput):
    """A file is damaged, ambiguous, or holds nothing to import."""


class TooLarge(TroddenError):
    """Input is past a stated limit."""


class Unauthenticated(TroddenError):
    """No key was given, or it is unknown."""


class Forbidden(TroddenError):
    """The key does not allow this."""


class NotFound(TroddenError):
    """There is no such thing, or it is not published."""


class Moved(TroddenError):
    """A location was merged into another."""

    def __init__(self, old_id: int, new_id: int) -> None:
        super().__init__(f"Location {old_id} is now part of location {new_id}.")
        self.old_id, self.new_id = old_id, new_id


class TooManyRequests(TroddenError):
    """A client is past the request rate."""


class Conflict(TroddenError):
    """The request clashes with what is stored."""


class Unavailable(TroddenError):
    """A server that is needed cannot be reached or started."""
