"""The flow behind the deployment. Prefect's runner starts a process for each of its runs."""

import logging
import os
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from threading import Thread
from typing import Any

from prefect import Flow, flow, get_client, get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import State
from prefect.exceptions import TerminationSignal
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Completed, Failed

from ..errors import RarewatchError
from ..tasks.dvc import StageFailedError
from ..tasks.promotion import read_decisions
from ..tasks.report import summary
from ..tasks.startup import skip_needless_collections
from ..tasks.workspace import Workspace
from .processes import PARENT_RUN, follow_parent

Tell = Callable[[str], None]

# A run's process imports this before it calls the server, which after a kill it would go on trying to reach.
follow_parent()
skip_needless_collections()


def retraining_flow(workspace: Workspace, settle_seconds: float, tell: Tell) -> Flow[..., Any]:
    @flow(name="rarewatch-retrain", flow_run_name=_run_name, persist_result=False)
    def retrain(
        datasets: list[str] | None = None, models: list[str] | None = None, seeds: list[int] | None = None
    ) -> State:
        """Takes in new files from data/raw/, retrains, promotes a model that is no worse, and records a version.

        Given datasets, models or seeds, it is a trial, which changes nothing in the workspace.

        Args:
            datasets: Leave empty for those in params.yaml.
            models: Leave empty for those in params.yaml.
            seeds: Leave empty for those in params.yaml.
        """
        selection = {"datasets": datasets, "models": models, "seeds": seeds}
        return _run(workspace, {key: values for key, values in selection.items() if values}, settle_seconds, tell)

    return retrain


def _run_name() -> str:
    return f"{'trial' if any(flow_run.parameters.values()) else 'retrain'}-{datetime.now():%Y-%m-%d-%H%M%S}"


def _run(workspace: Workspace, selection: dict[str, list[Any]], settle_seconds: float, tell: Tell) -> State:
    os.environ[PARENT_RUN] = str(flow_run.id)
    with _logged() as lines:
        tell(f"\nStarting {flow_run.name}")
        try:
            state = _trial(workspace, selection, tell) if selection else _scheduled(workspace, settle_seconds, tell)
        except TerminationSignal:
            tell(f"{flow_run.name} was stopped. What it had finished is kept for the next run.")
            raise
        except StageFailedError as failure:
            state = Failed(message=f"The {failure.stage} stage failed.")
        except (RarewatchError, OSError) as error:
            state = Failed(message=str(error))
        tell(("Failed: " if state.is_failed() else "") + str(state.message))
    if state.is_failed():
        # A stage says why on standard error, just before the line above.
        said = "\n".join(lines[:-1]).rpartition("\nError: ")
        state.message = " ".join(filter(None, [state.message, said[1] and said[2]]))
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115  (Prefect ends a failed run's process with a traceback)
    return state


def _scheduled(workspace: Workspace, settle_seconds: float, tell: Tell) -> State:
    from ..tasks.schedule.retrain import retrain

    _drop_overdue()
    outcome = retrain(workspace, settle_seconds, tell)
    if outcome.version:
        _publish(workspace, "")
    if outcome.refusals:
        _artifact("set-aside", "Set aside", _verbatim(outcome.refusals))
    return (Failed if outcome.refusals else Completed)(message=str(outcome))


def _drop_overdue() -> None:
    """Periods that were missed, while the machine slept or a run went on, are all made up by this run."""
    due = {
        "deployment_id": {"any_": [deployment.id]},
        "state": {"type": {"any_": ["SCHEDULED"]}},
        "next_scheduled_start_time": {"before_": datetime.now(UTC)},
    }
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(due)):
            if not any(run.parameters.values()):
                client.set_flow_run_state(
                    run.id, Cancelled(name="Skipped", message=f"{flow_run.name} makes up for it.")
                )


def _trial(workspace: Workspace, selection: dict[str, list[Any]], tell: Tell) -> State:
    from ..tasks.schedule.trial import trial

    result = trial(workspace, selection, str(flow_run.name), tell)
    _publish(result, "trial-")
    return Completed(message=f"A trial, which changed nothing. Its report is {result.reports / 'index.html'}")


def _publish(workspace: Workspace, prefix: str) -> None:
    for result in summary(workspace):
        header, *rows = ([_literal(cell) for cell in row] for row in (result["columns"], *result["rows"]))
        table = [f"| {' | '.join(row)} |" for row in (header, [":--", *["--:"] * (len(header) - 1)], *rows)]
        title = f"Results on {', '.join([result['dataset'], *result['marks']])}: {result['split']} split"
        _artifact(f"{prefix}results-{result['dataset']}-{result['split']}", title, "\n".join(table))
    for dataset, decision in read_decisions(workspace).items():
        _artifact(f"{prefix}promotion-{dataset}", f"{dataset}: {decision.outcome}", _verbatim(decision.lines))


def _artifact(key: str, title: str, markdown: str) -> None:
    create_markdown_artifact(markdown, key=key.lower().replace("_", "-"), description=_literal(title))


def _literal(text: str) -> str:
    """Markdown for a line that may hold a user's text. Escapes alone would not stop an address becoming a link."""
    plain = " ".join(text.split())
    if re.fullmatch(r"([^\W_]|[ ,%±–-]|: |\.(?=\d))*", plain):
        return plain
    return "`" + plain.replace("`", "'").replace("|", "¦") + "`"


def _verbatim(lines: list[str]) -> str:
    """A code block, in which nothing is markup. The UI does not wrap one."""
    indents: dict[str, Any] = {"initial_indent": " " * 4, "subsequent_indent": " " * 10}
    return "\n".join(textwrap.fill(line, 68, **indents) for line in "\n".join(lines).splitlines())


@contextmanager
def _logged() -> Iterator[list[str]]:
    """Copy what this process and the stages write to standard error into the run's log."""
    logger, lines = get_run_logger(), []
    runs = logging.getLogger("prefect.flow_runs")
    runs.setLevel(logging.INFO)
    runs.propagate = False
    terminal, (source, sink) = os.dup(2), os.pipe()

    def copy() -> None:
        with os.fdopen(source, "rb") as pipe:
            for line in pipe:
                with suppress(OSError):  # a closed terminal or a full disk must not block the stages
                    os.write(terminal, line)
                if text := line.decode(errors="replace").rstrip():
                    lines.append(text)
                    logger.info(text)

    copying = Thread(target=copy, daemon=True)
    copying.start()
    os.dup2(sink, 2)
    os.close(sink)
    try:
        yield lines
    finally:
        os.dup2(terminal, 2)
        copying.join(timeout=5)
