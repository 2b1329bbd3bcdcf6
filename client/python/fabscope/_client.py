from __future__ import annotations

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Mapping, Sequence

from . import _frames
from ._connection import Connection, Message
from ._errors import DataWarning, FabscopeError
from ._names import full_run_name, short_run_name, split_metric
from ._upload import choose_files, send_run

if TYPE_CHECKING:
    import pandas as pd

_CI_VARIABLES = ("GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL")
_COHORT_COLUMNS = "test platform target group"


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass
class Diff:
    """What changed between two runs. The findings come with the gravest first."""

    findings: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    warnings: list[str]


class Client:
    """Asks one server. A run is named `PROJECT/RUN` or `PROJECT/latest`.

    The defaults of the first four arguments are in FABSCOPE_URL, FABSCOPE_TOKEN,
    FABSCOPE_CA_FILE and FABSCOPE_ALLOW_PLAINTEXT. Every failure is a FabscopeError.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        ca_file: str | None = None,
        allow_plaintext: bool = False,
        timeout: float = 600,
        retries: int = 6,
    ) -> None:
        self._connection = Connection(
            url=url or os.environ.get("FABSCOPE_URL", "http://127.0.0.1:7411"),
            token=(os.environ.get("FABSCOPE_TOKEN", "") if token is None else token).strip(),
            ca_file=ca_file or os.environ.get("FABSCOPE_CA_FILE"),
            allow_plaintext=allow_plaintext or os.environ.get("FABSCOPE_ALLOW_PLAINTEXT") == "1",
            timeout=timeout,
            retries=retries,
        )

    def call(self, method: str, **request: Any) -> Message:
        """Calls any method that is no stream, such as "PathService/GetCriticalPath"."""
        return self._connection.call(method, request)

    def _all(self, method: str, field: str, **request: Any) -> list[Message]:
        return [item for page in self._connection.pages(method, request) for item in page[field]]

    def upload(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        project: str,
        test: str = "",
        name: str = "",
        commit: str = "",
        branch: str | None = None,
        platform: str = "",
        job_url: str = "",
        labels: Mapping[str, object] | None = None,
        metrics: Mapping[str, float] | None = None,
        failed: bool = False,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        array: Message | None = None,
    ) -> str:
        """Uploads a folder, a file, metrics, or both, and returns `PROJECT/RUN`.

        Of a file that is no profiling file, not even the name is sent unless you include it.
        `array` is the API's ArrayOptions.
        """
        if branch is None and any(os.environ.get(variable) for variable in _CI_VARIABLES):
            raise FabscopeError(
                "in a CI job, give `branch`: a run without one joins the base branch's history"
            )
        parent = f"projects/{project}"
        spec = {
            "runId": name,
            "test": test,
            "commit": commit,
            "branch": branch or "",
            "platform": platform,
            "jobUrl": job_url,
            "labels": {key: str(value) for key, value in (labels or {}).items()},
            "metrics": [
                {**split_metric(metric, "name"), "value": float(value)}
                for metric, value in (metrics or {}).items()
            ],
            "failed": failed,
            "array": array or {},
        }
        files = []
        if path is not None:
            files = choose_files(
                self._connection, parent, spec, Path(path), _as_list(include), _as_list(exclude)
            )
        run = send_run(self._connection, parent, spec, files)["run"]
        _warn_of_diagnostics(run["diagnostics"])
        return short_run_name(run["name"])

    def projects(self) -> list[str]:
        found = self._all("RunService/ListProjects", "projects")
        return [project["name"].partition("/")[2] for project in found]

    def runs(self, project: str, filter: str = "") -> pd.DataFrame:
        """All that match, the newest first, with a column `labels.KEY` for each label."""
        found = self._all(
            "RunService/ListRuns", "runs", parent=f"projects/{project}", filter=filter
        )
        return _frames.of_runs(found)

    def metrics(self, run: str) -> pd.DataFrame:
        # `latest` could become another run between two pages.
        name = self.call("RunService/GetRun", name=full_run_name(run))["name"]
        found = self._all("RunService/ListMetrics", "metrics", run=name)
        return _frames.of_messages(found, "name subject value unit better source quality caveat")

    def summary(self, run: str, **request: Any) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by id. `request` takes fields such as `window`."""
        answer = self.call("SummaryService/GetSummary", run=full_run_name(run), **request)
        _warn_of_diagnostics(answer["diagnostics"])
        return _frames.of_tables(answer["tables"])

    def sql(self, run: str, query: str) -> pd.DataFrame:
        answer = self.call("QueryService/QueryRun", run=full_run_name(run), sql=query)
        return _frames.of_table(answer["table"])

    def table(
        self,
        project: str,
        metrics: str | Sequence[str],
        filter: str = "",
        *,
        pareto: bool = False,
        max_runs: int = 0,
    ) -> pd.DataFrame:
        """A row for each run, with a column for each `NAME[SUBJECT]`."""
        answer = self.call(
            "DashboardService/GetRunTable",
            parent=f"projects/{project}",
            metrics=[split_metric(metric) for metric in _as_list(metrics)],
            filter=filter,
            pareto=pareto,
            maxRuns=max_runs,
        )
        if not pareto:
            _frames.warn_of(answer["notes"])
        return _frames.of_run_table(answer)

    def history(
        self, project: str, metric: str, test: str = "", filter: str = "", max_runs: int = 0
    ) -> pd.DataFrame:
        """A row for each series and commit of the base branch, oldest first."""
        answer = self.call(
            "HistoryService/GetHistory",
            parent=f"projects/{project}",
            scope={"test": test, "filter": filter, "maxRuns": max_runs},
            **split_metric(metric),
        )
        series = [{**one["cohort"], **one} for one in answer["series"]]
        return _frames.of_messages(
            ({**series[point["series"]], **point} for point in answer["points"]),
            f"{_COHORT_COLUMNS} subject source run commit branch create_time value unit repeats",
            answer["notes"],
        )

    def changes(self, project: str, test: str = "", filter: str = "") -> pd.DataFrame:
        """The steps and drifts in all metrics, reviewed or not."""
        request = {"parent": f"projects/{project}", "scope": {"test": test, "filter": filter}}
        pages = list(self._connection.pages("HistoryService/ListChanges", request))
        return _frames.of_messages(
            ({**change["cohort"], **change} for page in pages for change in page["changes"]),
            f"{_COHORT_COLUMNS} previous_run run commit effect confidence review text",
            (note for page in pages for note in page["notes"]),
        )

    def diff(self, base: str, candidate: str, **comparison: Any) -> Diff:
        """`comparison` takes further fields of the API's Comparison, such as `renames`."""
        comparison.update(base=full_run_name(base), candidate=full_run_name(candidate))
        answer = self.call("DiffService/CompareRuns", comparison=comparison)
        _frames.warn_of(answer["warnings"])
        return Diff(
            findings=_frames.of_messages(answer["findings"], "effect topic subject text"),
            tables=_frames.of_tables(answer["tables"]),
            warnings=answer["warnings"],
        )


def _warn_of_diagnostics(diagnostics: Sequence[Message]) -> None:
    for diagnostic in diagnostics:
        if diagnostic["severity"] != "SEVERITY_INFO":
            place = diagnostic["file"] and diagnostic["file"] + ": "
            warnings.warn(place + diagnostic["message"], DataWarning, stacklevel=3)
