"""The commands that put a trained detector to work: predict, explain, export and serve."""

import json
import signal
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..errors import RarewatchError
from .console import err, out, printable

if TYPE_CHECKING:
    import pyarrow as pa

    from ..tasks.score.job import Job

app = typer.Typer()

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A model folder, or a dataset's name for its champion.")]


def _output(text: str) -> Any:
    return typer.Option("--output", "-o", metavar="OUT", help=text, show_default=False)


def _file(output: Path | None) -> Path | None:
    """None for standard output, which the shell may have opened to append to a file."""
    return None if str(output) in ("-", "/dev/stdout") else output


@app.command()
def predict(
    model: Model,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders, archives, or - for stdin.")],
    output: Annotated[Path | None, _output("A .csv, .jsonl or .parquet file. Without it, standard output.")] = None,
    kind: Annotated[Literal["csv", "jsonl", "parquet"] | None, typer.Option("--format", help="The output's.")] = None,
    alerts: Annotated[bool, typer.Option("--alerts", help="Keep only the rows that raise an alert.")] = False,
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add each class's probability.")] = False,
) -> None:
    """Score flows: one row out for each row in, with `predicted`, `score` and `alert`. With labels, also metrics."""
    from ..tasks.detector import find_model, load
    from ..tasks.reading import find_sources
    from ..tasks.score.inputs import open_inputs
    from ..tasks.score.job import Job
    from ..tasks.score.output import choose_format, write_tables
    from ..tasks.score.target import check_target
    from .verdicts import print_notice, print_totals

    output = _file(output)
    folder, sources, chosen = find_model(model), find_sources(files), choose_format(output, kind)
    if output:
        check_target(output, folder, files)
    detector = load(folder)
    if any(source.live for source in sources):
        detector.warm_up()
    # So that `kill` closes the output and clears drafts away, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_inputs(detector.spec, sources) as inputs:
        job = Job(detector, inputs, alerts_only=alerts, probabilities=probabilities)
        try:
            write_tables(_with_notices(job), output, chosen, job.live, print_notice)
        except KeyboardInterrupt:
            if job.live:
                print_totals(job, detector.card, err)
            raise
    print_totals(job, detector.card, out if output and output.is_file() else err)


def _with_notices(job: "Job") -> Iterator["pa.Table"]:
    """A live stream may never end, so each kind of notice shows when it first arises."""
    from .verdicts import print_notice

    shown: set[str] = set()
    for index, table in enumerate(job.results()):
        yield table
        # Not after the first batch, which for a short pipe is the whole input.
        for topic, notice in job.notices().items() if job.live and index else ():
            if topic not in shown:
                shown.add(topic)
                print_notice(notice)


@app.command()
def explain(
    model: Model,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="Flows to explain.", show_default=False)] = None,
    line: Annotated[
        int | None, typer.Option(min=1, help="Explain the row on this line, as `predict` lists it.")
    ] = None,
    row: Annotated[int | None, typer.Option(min=1, help="Explain this row; the first is 1.")] = None,
    wanted: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="Explain the row with this uid or flow id.", show_default=False),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many features to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every feature.")] = False,
) -> None:
    """Show the features that matter most for each class, or with --id, --line or --row those that drove one verdict."""
    from ..tasks.detector import find_model, load
    from ..tasks.model_card import ModelCard
    from ..tasks.reading import find_sources
    from ..tasks.score.explain import explain_classes, explain_row, find_by_id, find_row
    from ..tasks.score.inputs import open_inputs
    from .verdicts import print_explanation, print_importance

    number = line or row
    if sum(map(bool, (wanted, line, row))) > (file is not None):
        raise RarewatchError("To explain one verdict, give a file and one of --id, --line and --row.")
    if file is None:
        profile = ModelCard.read(find_model(model)).profile
        importance, measured_on = profile.importance, f"{profile.importance_from} rows"
    else:
        detector, sources = load(model), find_sources([file])
        if line and len(sources) > 1:
            raise RarewatchError(f"{file} holds several files, each with a line {line}. Name one, or use --row.")
        with open_inputs(detector.spec, sources) as inputs:
            if wanted or number:
                found = find_by_id(inputs, wanted) if wanted else find_row(inputs, number or 0, by_line=bool(line))
                explanation = explain_row(detector, found)
                identity = {name: found[name][0].as_py() for name in inputs.shown.names if name in found.column_names}
                return (
                    print(json.dumps(asdict(explanation))) if as_json else print_explanation(explanation, identity, top)
                )
            importance, measured_on = explain_classes(detector, inputs), f"rows in {file}"
    return print(json.dumps(importance)) if as_json else print_importance(importance, measured_on, top)


@app.command()
def export(
    model: Model, output: Annotated[Path | None, _output("Without it, DATASET-MODEL.onnx in this folder.")] = None
) -> None:
    """Write hiseq-tcn, fctcnn or rarenet as one ONNX file, preprocessing included, and check it against the model."""
    from ..tasks.detector import find_model, load
    from ..tasks.export import PROBE_ROWS, export
    from ..tasks.score.target import check_target

    folder = find_model(model)
    detector = load(folder)
    target = _file(output or Path(Path(f"{detector.card.origin.dataset}-{detector.card.origin.model}.onnx").name))
    if target:
        check_target(target, folder)
    difference, console = export(detector, target), out if target else err
    console.print(printable(f"Wrote {target or 'it to standard output'}."))
    console.print(f"On {PROBE_ROWS:,} generated rows, its probabilities are within {difference:.0e} of the model's.")


@app.command()
def serve(
    model: Model,
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="RAREWATCH_TOKEN", help="The bearer token that requests must carry.")
    ] = None,
) -> None:
    """Score flows over HTTP. A new model in the folder is picked up without a dropped request."""
    from ..tasks.detector import find_model
    from ..tasks.serve.server import serve

    serve(find_model(model), host, port, token, lambda news: err.print(printable(news)))
