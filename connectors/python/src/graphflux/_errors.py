"""Failures. A wrong call is a ``ValueError``."""


class GraphFluxError(RuntimeError):
    """A failure that is not the caller's mistake, such as that no worker answers."""
