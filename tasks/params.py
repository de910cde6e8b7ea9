"""The schema of params.yaml."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, JsonValue, model_validator

from ..errors import RarewatchError, did_you_mean
from .schema import Strict, parse, put, read_yaml
from .workspace import Workspace

SPLITS = ("clean", "paper", "official", "time", "unseen")
DEFAULT_SELECTION: dict[str, list[Any]] = {
    "datasets": ["demo"],
    "splits": ["clean"],
    "models": [
        "hiseq-tcn",
        "fctcnn",
        "rarenet",
        "svm",
        "dnn",
        "lstm",
        "random-forest",
        "lightgbm",
        "lightgbm-balanced",
    ],
    "seeds": [43],
}


def _safe_name(name: str) -> str:
    # Names become folders and words of DVC's shell commands.
    if not (name.isascii() and name[:1].isalnum() and name.replace("-", "").replace("_", "").isalnum()):
        raise ValueError(
            f"'{name}' is no valid name: use letters, digits, '-' and '_', starting with a letter or digit."
        )
    return name


def _known_split(name: str) -> str:
    if name not in SPLITS:
        raise ValueError(f"unknown split '{name}'. {did_you_mean(name, SPLITS)}")
    return name


def _no_repeats(values: list[Any]) -> list[Any]:
    for value in values:
        if values.count(value) > 1:
            raise ValueError(f"'{value}' is listed twice.")
    return values


Name = Annotated[str, AfterValidator(_safe_name)]
Share = Annotated[float, Field(gt=0, lt=0.5)]
Tolerance = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
_SELECTION = Field(min_length=1), AfterValidator(_no_repeats)


class SplitParams(Strict):
    seed: Seed = 0
    test_share: Share = 0.2
    validation_share: Share = 0.1
    max_rows_per_class: Annotated[int, Field(ge=1)] | None = 200_000
    unseen: dict[str, list[str]] = Field(default_factory=dict)


class AlertParams(Strict):
    false_alarm_budget: Share = 0.01


class PromotionParams(Strict):
    """How much worse than the champion in use its successor may be."""

    macro_f1: Tolerance = 0.002
    rare_recall: Tolerance = 0.02
    false_alarms: Tolerance = 0.002


class RayParams(Strict):
    address: str | None = None
    gpus_per_task: Annotated[float, Field(ge=0, le=1)] = 0.25


class CacheParams(Strict):
    max_gb: Annotated[float, Field(ge=0)] = 10.0


class ModelEntry(Strict):
    model_config = ConfigDict(allow_inf_nan=False)

    estimator: str
    validation_cut: bool = True
    params: dict[str, JsonValue] = Field(default_factory=dict)


class Params(Strict):
    format: Literal[1]
    datasets: Annotated[list[Name], *_SELECTION]
    splits: Annotated[list[Annotated[str, AfterValidator(_known_split)]], *_SELECTION]
    models: Annotated[list[Name], *_SELECTION]
    seeds: Annotated[list[Seed], *_SELECTION]
    device: Literal["auto", "cpu", "cuda"] = "auto"
    split: SplitParams = SplitParams()
    alerts: AlertParams = AlertParams()
    promotion: PromotionParams = PromotionParams()
    ray: RayParams = RayParams()
    cache: CacheParams = CacheParams()
    model: dict[Name, ModelEntry]

    @model_validator(mode="after")
    def _models_have_entries(self) -> Self:
        for name in self.models:
            if name not in self.model:
                raise ValueError(f"unknown model '{name}'. {did_you_mean(name, self.model)}")
        return self


def load_params(workspace: Workspace) -> Params:
    return parse_params(read_yaml(workspace.params))


def parse_params(document: Any) -> Params:
    params = parse(Params, document, "params.yaml")
    # dvc.yaml names the top-level keys, and DVC would stop at the first stage that misses one.
    for key, default in params.model_dump(exclude=params.model_fields_set).items():
        raise RarewatchError(f"params.yaml: '{key}' is missing. For the default, add `{key}: {json.dumps(default)}`.")
    return params


def edited_params(path: Path, selection: dict[str, list[Any]]) -> Any:
    """The file's content with other datasets, splits, models or seeds, and its comments and layout kept."""
    document = read_yaml(path, keep_comments=True)
    if not isinstance(document, dict):
        raise RarewatchError(f"{path.name} holds no settings. Restore it with `git checkout -- {path.name}`.")
    for key, values in selection.items():
        put(document, key, values)
    return document
