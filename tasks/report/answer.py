"""What a comparison shows, and what limits it, in sentences for the page and the terminal."""

from collections.abc import Iterator
from math import ceil

from ..evaluate import ENOUGH_ROWS
from ..validate import Validation
from .comparison import Comparison
from .results import ModelResult
from .wording import counted, listed, percent, points, setting_percent, shortened

# The rate that a threshold reaches varies by 1/sqrt(rows above it): a third of the budget at ten rows.
_ROWS_ABOVE_THRESHOLD = 10
_NOTABLE_SHARE = 0.01


def marks(data: Validation) -> list[str]:
    return [mark for mark, applies in (("generated", data.generated), ("subset", data.subset)) if applies]


def headline(comparison: Comparison) -> str:
    best, others = comparison.best, comparison.models[1:]
    tested = [name for name, rows in comparison.support.items() if rows]
    if len(tested) == 1:
        return f"Only {tested[0]} has test rows, so these scores compare nothing: add rows of the other classes"
    score = f"{percent(best.macro_f1, 2)} macro-F1"
    if not others:
        return f"{best.name} scores {score}"
    if best.macro_f1 == others[0].macro_f1:
        return (
            f"{listed([model.name for model in comparison.models if model.macro_f1 == best.macro_f1])} tie at {score}"
        )
    if comparison.rivals:
        return f"{best.name} scores highest, {score}, but its lead is within noise"
    return f"{best.name} is best, with {score}"


def answer(comparison: Comparison) -> Iterator[str]:
    best, champion = comparison.best, comparison.champion
    runner_up = next((model for model in comparison.models if model.macro_f1 < best.macro_f1), None)
    if runner_up:
        others = [
            model.name for model in comparison.rivals if model is not runner_up and model.macro_f1 < best.macro_f1
        ]
        noise = f" Its lead over {listed(others)} is within noise." if others else ""
        yield f"{best.name} is ahead of {runner_up.name} by {_lead(comparison, runner_up)}.{noise}"
    if champion and len(comparison.models) > 1:
        unsaid = champion is not runner_up and champion.macro_f1 < best.macro_f1
        trailing = f", which trails by {_lead(comparison, champion)}" if unsaid else ""
        title = comparison.champion_title
        yield f"The {title}, chosen on the clean split's validation rows, is {champion.name}{trailing}."
    if (decision := comparison.promotion) and decision.outcome == "not promoted":
        staying = f" {decision.incumbent} stays in use." if decision.incumbent else ""
        yield f"{decision.challenger.model} was not promoted: {decision.reason}.{staying}"
    if recalls := " ".join(_recalls(comparison)):
        yield recalls
    detection, false_alarms = best.mean["alert_detection_rate"], best.mean["alert_false_alarm_rate"]
    if detection is not None and false_alarms is not None:
        flagged = [f"{percent(detection)} of attack rows", f"{percent(false_alarms, 2)} of normal rows"]
        if comparison.unseen_rows >= ENOUGH_ROWS:
            unseen = percent(best.mean["unseen_alert_rate"])
            flagged.insert(0, f"{unseen} of the {comparison.unseen_rows:,} rows of attacks that it never saw")
            flagged[1] = f"{percent(detection)} of all attack rows"
        budget = f", for a budget of {setting_percent(comparison.budget)}" if best.has_threshold else ""
        yield f"{best.name}'s alerts flag {listed(flagged)}{budget}."


def _recalls(comparison: Comparison) -> Iterator[str]:
    """The rarest attacks that can be measured may all be easy ones, so those that are mostly missed are named too."""
    best, named = comparison.best, comparison.rarest_tested
    recall = {name: figures["recall"] or 0 for name, figures in best.per_class.items() if figures["support"]}
    attacks = [name for name in recall if name not in comparison.data.normal]
    shares = [
        f"{percent(recall[name])} of {shortened(name)} ({counted(comparison.support[name], 'test row')})"
        for name in named
    ]
    if shares:
        passed_over = set(comparison.barely_tested) and not set(comparison.barely_tested) & set(named)
        which = f"Of the rarest attacks{f' with {ENOUGH_ROWS} or more test rows' if passed_over else ''}, "
        yield f"{which if len(attacks) > len(named) else ''}{best.name} recognises {listed(shares)}."
    missed = [
        shortened(name) for name in sorted(attacks, key=recall.__getitem__) if recall[name] < 0.5 and name not in named
    ]
    if missed:
        yield f"It misnames most rows of {listed(missed)}."


def _lead(comparison: Comparison, over: ModelResult) -> str:
    lead = comparison.bootstrap.lead(comparison.best.name, over.name)
    return (
        f"{points(comparison.best.macro_f1 - over.macro_f1)} points "
        f"(95% interval {points(lead.low)} to {points(lead.high)}{', within noise' if lead.within_noise else ''})"
    )


def caveats(comparison: Comparison) -> Iterator[str]:
    data, sides, best = comparison.data, comparison.sides, comparison.best
    if data.generated:
        yield "These flows are generated, so the scores say nothing about real traffic."
    if data.subset:
        yield (
            f"This is a subset: {data.rows:,} of the {data.published_rows:,} published rows. "
            "Its scores do not compare with published ones."
        )
    yield from data.notices
    overlap = sum(sides["overlap"].values()) / comparison.test_rows
    if overlap >= _NOTABLE_SHARE:
        yield (
            f"{percent(overlap)} of the test rows have the same features as a row on the training side, so memory "
            "alone can score on them. The clean split has none."
        )
    repeats = 1 - sides["distinct_test_rows"] / comparison.test_rows
    if repeats >= _NOTABLE_SHARE:
        yield (
            f"{percent(repeats)} of the test rows repeat another. Counting each once, {best.name} scores "
            f"{percent(best.mean['distinct_macro_f1'], 2)} macro-F1."
        )
    ceiling = sides["test_conflicts"]
    if ceiling["macro_f1_ceiling"] <= 1 - _NOTABLE_SHARE:
        yield (
            f"Equal test rows with different labels hold any model to {percent(ceiling['accuracy_ceiling'])} "
            f"accuracy and about {percent(ceiling['macro_f1_ceiling'])} macro-F1."
        )
    if comparison.barely_tested:
        yield (
            f"Scores for {listed(comparison.barely_tested)} rest on fewer than {ENOUGH_ROWS} test rows. Over the other "
            f"classes, {best.name} scores {percent(best.mean['macro_f1_supported'], 2)} macro-F1."
        )
    if untested := [name for name, rows in comparison.support.items() if not rows]:
        yield f"Not measured, for want of a test row: {listed(untested)}."
    if untrained := [name for name in sides["counts"]["test"] if name not in sides["counts"]["train"]]:
        yield f"No training row is of {listed(untrained)}. Macro-F1 counts that as 0; the alerts show what is caught."


def alert_caveats(comparison: Comparison) -> Iterator[str]:
    model = next((model for model in (comparison.reference, *comparison.models) if model.has_threshold), None)
    if model is None:
        return
    budget, rows = comparison.budget, model.first.record["normal_validation_rows"]
    needed = ceil(_ROWS_ABOVE_THRESHOLD / budget)
    if rows < needed:
        yield (
            f"Too few normal rows support the {setting_percent(budget)} budget: the threshold rests on "
            f"{counted(rows, 'distinct normal validation row')}, and needs about {needed:,} to be steady."
        )
    if comparison.overshoots(model):
        reached = model.mean["alert_false_alarm_rate"] or 0
        yield (
            f"On test rows {model.name} raises {percent(reached, 2)} false alarms, {reached / budget:.1f} times the "
            "budget. Its normal validation rows were too few, or unlike the normal test rows."
        )
