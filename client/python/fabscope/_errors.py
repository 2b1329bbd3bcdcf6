class FabscopeError(Exception):
    """A call failed. `reason` is one of the API's, such as "NOT_FOUND", or "UNREACHABLE"."""

    def __init__(self, message: str, reason: str = "BAD_REQUEST") -> None:
        super().__init__(message)
        self.reason = reason


class DataWarning(UserWarning):
    """The server says that some figures are incomplete or misleading."""
