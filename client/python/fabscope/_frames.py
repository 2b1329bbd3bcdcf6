"""The API's messages as DataFrames.

pandas is imported only when a frame is made, so that a board can upload without it.
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Iterable, Sequence

from ._connection import Message
from ._errors import DataWarning
from ._names import short_run_name, word_of

if TYPE_CHECKING:
    import pandas as pd

# The API's JSON writes 64-bit numbers and times as text, and enums with a prefix.
_WHOLE_NUMBERS = {"order", "span_count"}
_RUN_NAMES = {"run", "previous_run"}
_ENUM_PREFIXES = {
    "better": "BETTER_",
    "effect": "EFFECT_",
    "quality": "QUALITY_",
    "review": "REVIEW_",
    "source": "SOURCE_",
    "status": "RUN_STATUS_",
    "target": "TARGET_",
}
_RUN_COLUMNS = (
    "run test commit branch platform target status order create_time span_count pinned excluded"
)


def warn_of(caveats: Iterable[str]) -> None:
    for caveat in dict.fromkeys(caveats):
        warnings.warn(caveat, DataWarning, stacklevel=3)


def _cell(message: Message, column: str) -> Any:
    first, *others = column.split("_")
    value: Any = message.get(first + "".join(word.title() for word in others))
    if value is None:
        return None
    if column in _ENUM_PREFIXES:
        return word_of(value, _ENUM_PREFIXES[column])
    if column in _RUN_NAMES:
        return short_run_name(value)
    if column.endswith("_time"):
        import pandas as pd

        return pd.Timestamp(value)
    return int(value) if column in _WHOLE_NUMBERS else value


def of_messages(
    messages: Iterable[Message], columns: str, notes: Iterable[str] = ()
) -> pd.DataFrame:
    """`columns` has the fields' names in snake case, with spaces between them."""
    import pandas as pd

    names = columns.split()
    frame = pd.DataFrame([[_cell(one, name) for name in names] for one in messages], columns=names)
    frame.attrs["notes"] = list(dict.fromkeys(notes))
    return frame


def of_runs(runs: Sequence[Message]) -> pd.DataFrame:
    import pandas as pd

    frame = of_messages(({**run, "run": run["name"]} for run in runs), _RUN_COLUMNS)
    labels = pd.DataFrame([run["labels"] for run in runs]).sort_index(axis=1)
    return pd.concat([frame, labels.add_prefix("labels.")], axis=1)


def of_table(table: Message) -> pd.DataFrame:
    import pandas as pd

    columns = table["columns"]
    frame = pd.DataFrame(table["rows"], columns=[column["id"] for column in columns])
    caveats = list(table["caveats"])
    if table["omittedRows"]:
        caveats.append(f"{table['omittedRows']} lesser rows are left out.")
    frame.attrs.update(
        units={column["id"]: column["unit"] for column in columns if column["unit"]},
        source=word_of(table["source"], "SOURCE_"),
        caveats=caveats,
        notes=[note for note in [*table["notes"], table["emptyReason"]] if note],
    )
    warn_of(f"{table['id']}: {caveat}" for caveat in caveats)
    return frame


def of_tables(tables: Iterable[Message]) -> dict[str, pd.DataFrame]:
    """Those with rows, by id. Where two sources have a table, the second's name has its source."""
    frames: dict[str, pd.DataFrame] = {}
    for table in tables:
        if table["rows"]:
            frame = of_table(table)
            suffix = "_" + frame.attrs["source"] if table["id"] in frames else ""
            frames[table["id"] + suffix] = frame
    return frames


def of_run_table(answer: Message) -> pd.DataFrame:
    import pandas as pd

    rows = answer["runs"]
    names = [column["name"] for column in answer["columns"]]
    figures = pd.DataFrame([row["values"] for row in rows], columns=names, dtype=float)
    frame = pd.concat([of_runs([row["run"] for row in rows]), figures], axis=1)
    frame.attrs["notes"] = answer["notes"]
    warn_of(
        f"{names[column]} of {short_run_name(row['name'])} is incomplete or wrong."
        for row in rows
        for column in row["doubtfulColumns"]
    )
    return frame
