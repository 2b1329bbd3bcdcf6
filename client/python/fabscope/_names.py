"""Names as people write them, and as the API takes them."""

from __future__ import annotations

import re

from ._errors import FabscopeError


def full_run_name(run: str) -> str:
    """Takes `PROJECT/RUN`, a full name, or a run's link."""
    found = re.search(r"(?:^|/)projects/([^/]+)/runs/([^/?#]+)", run)
    found = found or re.fullmatch(r"([^/]+)/([^/]+)", run)
    if not found:
        raise FabscopeError(f"{run!r} is no run; write PROJECT/RUN or PROJECT/latest")
    return f"projects/{found[1]}/runs/{found[2]}"


def short_run_name(name: str) -> str:
    return re.sub(r"^projects/([^/]+)/runs/", r"\1/", name)


def split_metric(text: str, key: str = "metric") -> dict[str, str]:
    """From `NAME[SUBJECT]` or `NAME`."""
    found = re.fullmatch(r"([^\[]*)\[(.*)\]", text, re.DOTALL)
    return {key: found[1], "subject": found[2]} if found else {key: text}


def word_of(value: str, prefix: str) -> str:
    """`hardware` for `TARGET_HARDWARE`, and nothing for an unspecified value."""
    return value[len(prefix) :].lower().replace("unspecified", "")
