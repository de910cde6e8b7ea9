"""A study's own workspace: the user's raw files and task cache, under params and outputs that leave theirs alone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ...errors import RarewatchError
from ..check import preflight
from ..files import sweep_partials, write_text
from ..fingerprint import code_fingerprint, digest, file_digest
from ..ingest import ingest
from ..params import Params, load_params, parse_params
from ..recovery import explaining_full_disk
from ..schema import read_yaml, yaml_text
from ..specs import DEMO, added_names, built_in_names, built_in_path, read_spec
from ..split import split
from ..train.cache import share_cache
from ..train.hardware import cores
from ..train.plan import Run, plan
from ..train.publish import unfinished
from ..train.work import Work
from ..validate import validate
from ..workspace import PACKAGE, Workspace
from .measure import measure
from .page import write_report
from .record import Record, Size, report_folder
from .selection import select
from .study import Study, Trial, shortened

# Public datasets without a built-in spec: what each is, and the options with which the published runs added it.
ADDED_AS_OWN = {
    "kdd99": ("KDD Cup 1999's 10% file", "--label -1"),
    "nf-bot-iot": ("NF-BoT-IoT-v2's CSV file", "--label Attack --normal Benign"),
    "iot-23": ("IoT-23's labelled Zeek logs", "--label detailed-label --normal -"),
}
_START_SECONDS = 20  # the server and the workers
_SECONDS_A_RUN = 2  # scoring and saving, which an estimator's `cost` leaves out


@dataclass(frozen=True)
class Side(Workspace):
    main: Workspace

    def raw(self, dataset: str) -> Path:
        return self.main.raw(dataset)

    def spec(self, dataset: str) -> Path:
        return self.main.spec(dataset)


@dataclass(frozen=True)
class Estimate:
    runs: int
    to_train: int
    cores: int
    seconds: float


class Bench:
    """`prepare`, then train `runs` in `side`, then `report`."""

    def __init__(self, workspace: Workspace, study: Study, size: Size) -> None:
        self.study = study
        self.size: Size = size
        self.folder = report_folder(workspace, study.name, size)
        self.side = Side(workspace.scratch / "studies" / self.folder.name, workspace)
        present = [name for name in added_names(workspace) if name != DEMO]
        trials = study.trials_at(size, present)
        self.trials = [trial for trial in trials if trial.dataset in present]
        self.not_run = {trial.name: how_to_add(trial.dataset) for trial in trials if trial.dataset not in present}
        self.runs: list[Run] = []

    @contextmanager
    def held(self) -> Iterator[None]:
        self.side.scratch.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.side.scratch / "run.lock").acquire(blocking=False)
        except Timeout:
            raise RarewatchError(f"The {self.study.name} study is already running in this workspace.") from None
        with lock, explaining_full_disk(self.side):
            sweep_partials(self.side.root)
            share_cache(self.side, self.side.main)
            yield

    def prepare(self, announce: Callable[[str], object]) -> None:
        """The pipeline's stages up to training."""
        self._require_trials()
        self.params = self._params()
        preflight(self.side, self.params)
        write_text(self.side.params, yaml_text(self.params.model_dump()))
        for trial in {trial.dataset: trial for trial in self.trials}.values():
            announce(trial.dataset)
            self._ingest(trial)
        for (dataset, name), sides in {(trial.dataset, trial.split): trial.sides for trial in self.trials}.items():
            try:
                split(self.side, dataset, name, sides)
            except RarewatchError as error:  # such as an official split without the publisher's test file
                self.not_run |= {t.name: str(error) for t in self.trials if (t.dataset, t.split) == (dataset, name)}
        self.trials = [trial for trial in self.trials if trial.name not in self.not_run]
        self._require_trials()
        runs = {run.name: run for trial in self.trials for run in plan(self.side, self._params_of(trial))}
        self.runs = list(runs.values())

    def estimate(self) -> Estimate:
        pending = unfinished(self.side, self.runs)
        costs = [task.cost for task in Work(self.side, pending).tasks]
        seconds = max((sum(costs) + _SECONDS_A_RUN * len(pending)) / cores(), *costs, 0) + _START_SECONDS
        return Estimate(len(self.runs), len(pending), cores(), seconds)

    def report(self) -> Record:
        measured = {trial.name: measure(self.side, trial, self._params_of(trial)) for trial in self.trials}
        record = Record(
            format=1,
            study=self.study.name,
            size=self.size,
            trials={name: outcome for name, (outcome, _) in measured.items()},
            not_run=self.not_run,
            timings={name: timings for name, (_, timings) in measured.items() if timings},
        )
        write_report(self.folder, record)
        return record

    def _require_trials(self) -> None:
        if not self.trials:
            reasons = (f"  {reason}" for reason in dict.fromkeys(self.not_run.values()))
            raise RarewatchError("\n".join([f"The {self.study.name} study has no data to run on.", *reasons]))

    def _params(self) -> Params:
        """The shipped params, so that a study is the same everywhere. The user's only say where it trains."""
        entries = parse_params(read_yaml(PACKAGE / "params.yaml")).model | dict(self.study.variants)
        used = {model: entries[model] for trial in self.trials for model in trial.models}
        return Params(
            format=1,
            datasets=list(dict.fromkeys(trial.dataset for trial in self.trials)),
            splits=["paper"],  # which every dataset has, and which picks no champion
            models=list(used),
            seeds=list(self.trials[0].seeds),
            model={name: shortened(entry) for name, entry in used.items()} if self.size == "quick" else used,
            **load_params(self.side.main).model_dump(include={"device", "ray", "cache"}),
        )

    def _params_of(self, trial: Trial) -> Params:
        chosen = {"datasets": [trial.dataset], "splits": [trial.split], "models": trial.models, "seeds": trial.seeds}
        return self.params.model_copy(update=chosen)

    def _ingest(self, trial: Trial) -> None:
        name, raw = trial.dataset, self.side.raw(trial.dataset)
        stats = {path.relative_to(raw).as_posix(): path.stat() for path in raw.rglob("*") if path.is_file()}
        inputs = [
            {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()},
            file_digest(self.side.spec(name)),
            trial.selection and trial.selection.model_dump(),
            code_fingerprint("tasks.ingest", "tasks.validate", "tasks.studies.selection"),
        ]
        stamp = self.side.code / name
        if stamp.is_file() and stamp.read_text() == digest(inputs):
            return
        stamp.unlink(missing_ok=True)
        ingest(self.side, name)
        if trial.selection:
            select(self.side, name, trial.selection)
        validate(self.side, name)
        write_text(stamp, digest(inputs))


def how_to_add(name: str) -> str:
    add = f"rarewatch data add {name}"
    if name not in built_in_names():
        files, options = ADDED_AS_OWN[name]
        return f"{name} is absent. Get {files}, then run `{add} FILES {options}`."
    spec = read_spec(built_in_path(name))
    if spec.files and all(file.url for file in spec.files):
        return f"{name} is absent. `{add}` downloads it."
    return f"{name} is absent. Get {spec.where} from {spec.source}, then run `{add} FILES`."
