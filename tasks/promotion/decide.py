"""The three ways in which a champion changes: by the pipeline's rule, by hand, and by a rollback."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...errors import RarewatchError, did_you_mean
from .. import dvc
from ..files import read_json
from ..fingerprint import digest, file_digest
from ..params import Params, PromotionParams, load_params
from ..train.champion import RECORD
from ..versions import git
from ..workspace import Workspace
from . import store
from .record import Decision, Event, Record, write_decisions

TRIAL = "RAREWATCH_TRIAL"
_DVC_EXPERIMENT = "DVC_EXP_BASELINE_REV"


def promote(workspace: Workspace) -> dict[str, Decision]:
    """The promote stage: judge each challenger once. Returns the decisions that are new."""
    params = load_params(workspace)
    runs = {name: run for name in params.datasets if (run := _challenger(workspace, params, name))}
    if TRIAL in os.environ or _DVC_EXPERIMENT in os.environ:
        reason = "an experiment never changes the champion"
        decisions = {
            name: Decision(outcome="not promoted", challenger=store.entrant_in(run / "model"), reason=reason)
            for name, run in runs.items()
        }
        write_decisions(workspace, decisions)
        return decisions
    decisions, new = {}, {}
    with store.tracked(workspace):
        records = {name: store.settle(workspace, name) for name in params.datasets}
        for name, run in runs.items():
            record = records[name]
            # The card holds the hashes of the weights, the data and the split.
            case = digest([file_digest(run / "model" / "model.json"), params.promotion.model_dump()])
            if record.verdict and record.case == case:
                decisions[name] = record.verdict
            else:
                decisions[name] = new[name] = _judge(workspace, name, record, run, params.promotion)
                _enact(workspace, name, record, new[name], case=case, verdict=new[name])
    write_decisions(workspace, decisions)
    return new


def promote_by_hand(workspace: Workspace, dataset: str, model: str | None, seed: int | None) -> Decision:
    """Put a run of the clean split in use, whatever the rule says of it. The default is the challenger."""
    with _by_hand(workspace, f"Promote a champion of {dataset} by hand"):
        params = load_params(workspace)
        if dataset not in params.datasets:
            raise RarewatchError(f"'{dataset}' is not in params.yaml. {did_you_mean(dataset, params.datasets)}")
        best = _challenger(workspace, params, dataset)
        if best is None:
            raise RarewatchError(f"{dataset} has no run to promote. Train one with `rarewatch run --splits clean`.")
        run = workspace.run(dataset, "clean", model or best.parent.name, params.seeds[0] if seed is None else seed)
        runs = {f"{each.parent.name} --seed {each.name}": each for each in sorted(best.parents[1].glob("*/*"))}
        if run not in runs.values():
            raise RarewatchError(f"{dataset} has no such run. {did_you_mean(f'{model} --seed {run.name}', runs)}")
        record = store.settle(workspace, dataset)
        decision = _judge(workspace, dataset, record, run, params.promotion, by_hand=True)
        _enact(workspace, dataset, record, decision)
    return decision


def roll_back(workspace: Workspace, dataset: str) -> Decision:
    with _by_hand(workspace, f"Roll back the champion of {dataset}"):
        require_champion(workspace, dataset)
        record = store.settle(workspace, dataset)
        if len(record.line) < 2:
            raise RarewatchError(f"{dataset} has no earlier champion to go back to. {record.in_use} stays in use.")
        earlier, current = record.line[-2:]
        store.entrant_in(store.kept(workspace, dataset, earlier) / "model")  # refuses a damaged copy
        decision = Decision(outcome="restored", challenger=earlier, incumbent=current, reason="rolled back by hand")
        _enact(workspace, dataset, record, decision, line=record.line[:-1], withdrawn=[*record.withdrawn, current.id])
    return decision


def require_champion(workspace: Workspace, dataset: str) -> None:
    names = sorted(path.parent.name for path in workspace.champions.glob(".history/*/record.json"))
    if dataset not in names:
        advice = did_you_mean(dataset, names) if names else "`rarewatch run` picks one, and `dvc pull` fetches one."
        raise RarewatchError(f"'{dataset}' has no champion. {advice}")


def _challenger(workspace: Workspace, params: Params, dataset: str) -> Path | None:
    path = workspace.runs / dataset / RECORD
    if "clean" not in params.splits or not path.is_file():
        return None
    chosen = read_json(path)
    return workspace.run(dataset, "clean", chosen["model"], chosen["seed"])


def _judge(
    workspace: Workspace, dataset: str, record: Record, run: Path, tolerances: PromotionParams, by_hand: bool = False
) -> Decision:
    """A challenger that wins is copied to the history, ready for the switch."""
    from .contest import Contest

    challenger, incumbent = store.entrant_in(run / "model"), record.in_use
    about: dict[str, Any] = {"challenger": challenger, "incumbent": incumbent}
    if incumbent and incumbent.id == challenger.id:
        return Decision(outcome="already in use", reason="it is the same model", **about)
    if challenger.id in record.withdrawn and not by_hand:
        return Decision(outcome="not promoted", reason="it was rolled back", **about)
    contest = Contest(workspace, dataset, run)
    wins, reason = True, "there was no champion yet"
    if incumbent:
        measures, notes = contest.against(store.kept(workspace, dataset, incumbent), tolerances)
        worse = [measure.name for measure in measures if not measure.passed]
        wins, reason = bool(measures) and not worse, "it is no worse on any measure"
        if not wins:
            reason = f"it is worse on {', '.join(worse)}" if worse else "the two cannot be compared"
            notes += [] if by_hand else [f"To use it all the same: `rarewatch promote {dataset}`."]
        about |= {"measures": measures, "notes": notes}
    if not (wins or by_hand):
        return Decision(outcome="not promoted", reason=reason, **about)
    contest.keep(store.kept(workspace, dataset, challenger))
    return Decision(outcome="promoted", reason="chosen by hand" if by_hand else reason, **about)


def _enact(workspace: Workspace, dataset: str, record: Record, decision: Decision, **changes: Any) -> None:
    if decision.outcome == "promoted":
        changes["line"] = [*record.line, decision.challenger]
        changes["withdrawn"] = [each for each in record.withdrawn if each != decision.challenger.id]
    if decision.outcome != "already in use":
        changes["log"] = [*record.log, Event(time=datetime.now(UTC).isoformat(timespec="seconds"), decision=decision)]
    store.save(workspace, dataset, record.model_copy(update=changes))


@contextmanager
def _by_hand(workspace: Workspace, message: str) -> Iterator[None]:
    """Where git holds the champion in use, it goes on doing so: a clone must not get the one that was withdrawn."""
    pointer = dvc.pointer(workspace.champions)
    with dvc.exclusive(workspace):
        committed = pointer.is_file() and not git.obstacle(workspace) and not git.changed(workspace, [pointer])
        with store.tracked(workspace):
            yield
        if committed:
            git.commit(workspace, [pointer], message)
