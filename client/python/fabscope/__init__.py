"""A client of a Fabscope server. docs/reference/python.md in Fabscope's repository is its manual."""

from ._client import Client, Diff
from ._errors import DataWarning, FabscopeError

__all__ = ["Client", "DataWarning", "Diff", "FabscopeError"]
