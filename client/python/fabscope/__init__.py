"""A client of a Fabscope server. Its manual is docs/reference/python.md in the repository."""

from ._client import Client, Diff
from ._errors import DataWarning, FabscopeError

__all__ = ["Client", "DataWarning", "Diff", "FabscopeError"]
