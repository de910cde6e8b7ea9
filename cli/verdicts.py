"""What predict and explain say on the terminal."""

from rich.console import Console

from ..tasks.importance import Importance
from ..tasks.model_card import ModelCard
from ..tasks.report.wording import counted, percent
from ..tasks.score.explain import Explanation
from ..tasks.score.job import Job
from .console import err, out, printable
from .results import print_table


def print_notice(notice: str) -> None:
    err.print(printable(f"Note: {notice}"), style="yellow")


def print_totals(job: Job, card: ModelCard, results: Console) -> None:
    totals = job.totals
    err.print(printable(f"Scored {counted(totals.scored, 'row')} with {card.name}: {counted(totals.alerts, 'alert')}."))
    if totals.suspicious:
        err.print(f"Suspicious, of unknown kind: {counted(totals.suspicious, 'alert')} on rows predicted normal.")
    if totals.skipped:
        err.print(f"Passed over {counted(totals.skipped, 'line')} with no flow: blank, a header or another event.")
    for notice in job.notices().values():
        print_notice(notice)
    if totals.labelled:
        overall, by_class = totals.figures()
        rows = [
            [name, f"{figures['support']:,.0f}", *(percent(figures[key]) for key in list(figures)[1:])]
            for name, figures in by_class.items()
        ]
        print_table(["Class", "Rows", "Precision", "Recall", "F1", "Alerted"], rows, results)
        results.print(
            f"Macro-F1 {percent(overall['macro_f1'], 2)} and accuracy {percent(overall['accuracy'], 2)}, "
            f"on {counted(totals.labelled, 'labelled row')}."
        )


def print_importance(importance: Importance, measured_on: str, top: int) -> None:
    out.print(printable(f"The points of probability that a class's {measured_on} lose when one feature is shuffled:"))
    for name, falls in importance.items():
        features = ", ".join(f"{feature} {100 * fall:.1f}" for feature, fall in list(falls.items())[:top])
        out.print(printable(f"\n{name}"), style="bold")
        out.print(printable(f"  {features or 'no single feature'}"))


def print_explanation(why: Explanation, identity: dict[str, float | str | None], top: int) -> None:
    name = f"Suspicious, of unknown kind (predicted {why.predicted})" if why.suspicious else why.predicted
    out.print(printable(f"{name}: score {why.score:.3f}, {'alert' if why.alert else 'no alert'}"), style="bold")
    if known := [f"{name} {_value(value)}" for name, value in identity.items() if value is not None]:
        out.print(printable(f"The row: {', '.join(known)}"))
    out.print(
        printable(
            f"The probability of {why.target} is {percent(why.probability)} here, and {percent(why.start)} for a "
            f"typical row of {', '.join(why.compared_with)}. The difference comes from:"
        )
    )
    rows = [
        [each.feature, _value(each.value), _value(each.usual), f"{100 * each.effect:+z.1f}"] for each in why.drivers
    ]
    if rest := why.drivers[top:]:
        rows[top:] = [[counted(len(rest), "other feature"), "", "", f"{100 * sum(each.effect for each in rest):+z.1f}"]]
    print_table(["Feature", "Value", "Normally", "Points"], rows)


def _value(value: float | str | None) -> str:
    return "missing" if value is None else value if isinstance(value, str) else f"{value:.12g}"
