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
from .record import Decision, Entrant, Event, Record, write_decisions

TRIAL = "RAREWATCH_TRIAL"
_BY_HAND = "chosen by hand"
_ROLLED_BACK = "it was rolled back"
_DVC_EXPERIMENT = "DVC_EXP_BASELINE_REV"


def promote(workspace: Workspace) -> dict[str, Decision]:
    """The promote stage: judge each dataset's challengers once. Returns the decisions that are new."""
    params = load_params(workspace)
    field = {name: runs for name in params.datasets if (runs := _challengers(workspace, params, name))}
    if TRIAL in os.environ or _DVC_EXPERIMENT in os.environ:
        reason = "an experiment never changes the champion"
        decisions = {
            name: Decision(outcome="not promoted", challenger=store.entrant_in(runs[0] / "model"), reason=reason)
            for name, runs in field.items()
        }
        write_decisions(workspace, decisions)
        return decisions
    standing, new = {}, {}
    with store.tracked(workspace):
        records = {name: store.settle(workspace, name) for name in params.datasets}
        for name, runs in field.items():
            record = records[name]
            # A card holds the hashes of the weights, the data and the split.
            cards = [file_digest(run / "model" / "model.json") for run in runs]
            case = digest([*cards, params.promotion.model_dump()])
            if record.verdict and record.case == case:
                standing[name] = record.verdict
            else:
                new[name] = _judge(workspace, name, record, runs, params.promotion)
                _enact(workspace, name, record, new[name], case=case, verdict=new[name])
        # Another dataset's news makes a new version, which must not pass off this one's old decision as its own.
        for name, verdict in standing.items() if new else ():
            standing[name] = _restated(verdict, records[name])
            store.save(workspace, name, records[name].model_copy(update={"verdict": standing[name]}))
    write_decisions(workspace, {name: (standing | new)[name] for name in field})
    return new


def promote_by_hand(workspace: Workspace, dataset: str, model: str | None, seed: int | None) -> Decision:
    """Put a run of the clean split in use, whatever the rule says of it. The default is the challenger."""
    with _by_hand(workspace, f"Promote a champion of {dataset} by hand"):
        params = load_params(workspace)
        if dataset not in params.datasets:
            raise RarewatchError(f"'{dataset}' is not in params.yaml. {did_you_mean(dataset, params.datasets)}")
        best = next(iter(_challengers(workspace, params, dataset)), None)
        if best is None:
            raise RarewatchError(f"{dataset} has no run to promote. Train one with `rarewatch run --splits clean`.")
        run = workspace.run(dataset, "clean", model or best.parent.name, params.seeds[0] if seed is None else seed)
        runs = {f"{each.parent.name} --seed {each.name}": each for each in sorted(best.parents[1].glob("*/*"))}
        if run not in runs.values():
            raise RarewatchError(f"{dataset} has no such run. {did_you_mean(f'{model} --seed {run.name}', runs)}")
        record = store.settle(workspace, dataset)
        decision = _judge(workspace, dataset, record, [run], params.promotion, by_hand=True)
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
        back, gone = (store.weights_in(store.kept(workspace, dataset, each) / "model") for each in (earlier, current))
        withdrawn = record.withdrawn | {current.id: gone if gone != back else None}
        _enact(workspace, dataset, record, decision, line=record.line[:-1], withdrawn=withdrawn)
    return decision


def require_champion(workspace: Workspace, dataset: str) -> None:
    names = sorted(path.parent.name for path in workspace.champions.glob(".history/*/record.json"))
    if dataset not in names:
        advice = did_you_mean(dataset, names) if names else "`rarewatch run` picks one, and `dvc pull` fetches one."
        raise RarewatchError(f"'{dataset}' has no champion. {advice}")


def _challengers(workspace: Workspace, params: Params, dataset: str) -> list[Path]:
    """The first seed's runs, from the best validation macro-F1 down."""
    path = workspace.runs / dataset / RECORD
    if "clean" not in params.splits or not path.is_file():
        return []
    chosen = read_json(path)
    scores = chosen["validation_macro_f1"]
    return [
        workspace.run(dataset, "clean", model, chosen["seed"]) for model in sorted(scores, key=scores.get, reverse=True)
    ]


def _judge(
    workspace: Workspace,
    dataset: str,
    record: Record,
    runs: list[Path],
    tolerances: PromotionParams,
    by_hand: bool = False,
) -> Decision:
    """On the first of the runs that wins, or else on the first. A winner is copied to the history, for the switch."""
    from .contest import Contest

    incumbent, lost = record.in_use, []
    contest = Contest(workspace, dataset, incumbent and store.kept(workspace, dataset, incumbent))
    for run in runs:
        challenger = store.entrant_in(run / "model")
        about: dict[str, Any] = {"challenger": challenger, "incumbent": incumbent}
        # Each of these two also rules out the models that rank below it.
        if incumbent and challenger.id == incumbent.id:
            return lost[0] if lost else _standing(challenger, record)
        withdrawn = challenger.id in record.withdrawn or store.weights_in(run / "model") in record.withdrawn.values()
        if withdrawn and not by_hand:
            return lost[0] if lost else Decision(outcome="not promoted", reason=_ROLLED_BACK, **about)
        contest.require_current(run)
        measures, notes = (
            contest.measure(run, tolerances, record.shortfall.get(incumbent.id, {})) if incumbent else ([], [])
        )
        worse = [measure.name for measure in measures if not measure.passed]
        if by_hand or not incumbent or (measures and not worse):
            contest.keep(run, store.kept(workspace, dataset, challenger))
            reason = "it is no worse on any measure" if incumbent else "there was no champion yet"
            notes = [*notes, *(f"{each.challenger.model} ranks higher, but {each.reason}." for each in lost)]
            return Decision(
                outcome="promoted", reason=_BY_HAND if by_hand else reason, measures=measures, notes=notes, **about
            )
        reason = f"it is worse on {', '.join(worse)}" if worse else "the two cannot be compared"
        notes = [*notes, f"To use it all the same: `rarewatch promote {dataset}`."]
        lost.append(Decision(outcome="not promoted", reason=reason, measures=measures, notes=notes, **about))
    return lost[0]


def _standing(challenger: Entrant, record: Record) -> Decision:
    """What has become of a model that was judged before."""
    about: dict[str, Any] = {"challenger": challenger, "incumbent": record.in_use}
    if record.in_use and challenger.id == record.in_use.id:
        return Decision(outcome="already in use", reason="it is the same model", **about)
    reason = _ROLLED_BACK if challenger.id in record.withdrawn else f"another was {_BY_HAND}"
    return Decision(outcome="not promoted", reason=reason, **about)


def _restated(verdict: Decision, record: Record) -> Decision:
    still_true = verdict.outcome == "not promoted" and verdict.incumbent == record.in_use
    return verdict if still_true else _standing(verdict.challenger, record)


def _shortfall(record: Record, promotion: Decision) -> dict[str, float]:
    """A model that is chosen by hand sets a new standard."""
    if not record.in_use or promotion.reason == _BY_HAND:
        return {}
    before = record.shortfall.get(record.in_use.id, {})
    after = before | {measure.name: before.get(measure.name, 0) + measure.loss for measure in promotion.measures}
    return {name: amount for name, amount in after.items() if amount > 0}


def _enact(workspace: Workspace, dataset: str, record: Record, decision: Decision, **changes: Any) -> None:
    if decision.outcome == "promoted":
        changes["line"] = [*record.line, decision.challenger]
        changes["shortfall"] = record.shortfall | {decision.challenger.id: _shortfall(record, decision)}
        changes["withdrawn"] = {id_: each for id_, each in record.withdrawn.items() if id_ != decision.challenger.id}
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
