"""model.json: all that a model folder says about itself."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import RarewatchError
from ..models.alerts import AlertRule, attack_log_odds
from .files import read_json, write_json
from .fingerprint import digest, file_digest
from .profile import Profile, Row
from .schema import Strict, parse
from .specs import Spec

CARD = "model.json"
FORMAT = 1


class Origin(Strict):
    dataset: str
    split: str
    model: str
    seed: int
    data_hash: str
    split_hash: str
    libraries: dict[str, str]


class ModelCard(Strict):
    format: Literal[1] = FORMAT
    estimator: str
    origin: Origin
    classes: list[str]
    alerts: AlertRule = AlertRule()
    files: dict[str, str]  # the SHA-256 of each of the estimator's files
    spec: Spec
    profile: Profile
    state: dict[str, Any]  # the estimator's params, preprocessing and learning curve

    def write(self, folder: Path) -> None:
        content = self.model_dump(mode="json")
        write_json(folder / CARD, {**content, "checksum": digest(content)})

    @classmethod
    def read(cls, folder: Path) -> "ModelCard":
        """The card of a folder that is whole and of a format that this version knows."""
        if not (folder / CARD).is_file():
            raise RarewatchError(f"{folder} is no model folder: it has no {CARD}. Name a run's folder or a dataset.")
        try:
            content = read_json(folder / CARD)
            newer, checksum = content["format"] > FORMAT, content.pop("checksum", None)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise damaged(folder, f"{CARD} cannot be read") from None
        if newer:
            raise RarewatchError(f"{folder} has format {content['format']}, from a newer rarewatch. Upgrade to use it.")
        if checksum != digest(content):
            raise damaged(folder, f"{CARD} has changed since it was written")
        card = parse(cls, content, folder / CARD)
        present = {path.name: path for path in folder.iterdir() if path.is_file()}
        for name, expected in card.files.items():
            if name not in present or file_digest(present[name]) != expected:
                raise damaged(folder, f"{name} is missing or has changed since it was written")
        return card

    @property
    def name(self) -> str:
        return f"{self.origin.model} (trained on {self.origin.dataset}{', generated data' * self.spec.generated})"

    @cached_property
    def id(self) -> str:
        """Tells one model from another: it changes with the weights and with the alert rule."""
        return digest(self.model_dump(include={"files", "alerts", "state"}))[:16]

    @property
    def usual_row(self) -> Row:
        """A typical normal row, as far as training showed one."""
        typical = self.profile.typical
        normal = (typical[name] for name in self.spec.label.normal if name in typical)
        return next(normal, dict.fromkeys(self.spec.features))

    @property
    def is_normal(self) -> np.ndarray:
        return np.isin(self.classes, self.spec.label.normal)

    @property
    def categories(self) -> dict[str, list[str | None]]:
        """For each text feature, the values that the model knows. None stands for missing."""
        columns = zip(self.spec.features, self.state["encoder"]["columns"], strict=True)
        return {name: column["categories"] for name, column in columns if column["categories"] is not None}

    def verdicts(self, probabilities: np.ndarray, with_probabilities: bool = False) -> pd.DataFrame:
        """`predicted`, `score` and `alert` for rows of class probabilities."""
        best = probabilities.argmax(axis=1)
        score = self.alerts.score(attack_log_odds(probabilities, self.is_normal))
        alert = ~self.is_normal[best] if self.alerts.threshold is None else score > self.alerts.threshold
        verdicts = {"predicted": pd.array(self.classes, "str").take(best), "score": score, "alert": alert}
        by_class = dict(zip(self.probability_columns, probabilities.T, strict=True)) if with_probabilities else {}
        return pd.DataFrame(verdicts | by_class)

    @property
    def probability_columns(self) -> list[str]:
        return [f"p_{name}" for name in self.classes]


def stamp(folder: Path) -> list[tuple[int, ...]] | None:
    """Changes whenever the folder is swapped or one of its files is written. None while there is no folder."""
    try:
        return [(each.st_ino, each.st_ctime_ns, each.st_size) for each in map(Path.stat, sorted(folder.iterdir()))]
    except OSError:
        return None


def damaged(folder: Path, cause: str) -> RarewatchError:
    return RarewatchError(f"The model in {folder} is damaged: {cause}. Copy the folder again, or retrain.")
