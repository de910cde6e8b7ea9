"""Where everything lives in a workspace."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import RarewatchError

PACKAGE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls) -> "Workspace":
        """The workspace that holds the current folder."""
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / "dvc.yaml").is_file() and (folder / ".dvc").is_dir():
                return cls(folder)
        raise RarewatchError(f"{here} is not in a workspace. Make one with `rarewatch init DIR`, then `cd DIR`.")

    @property
    def params(self) -> Path:
        return self.root / "params.yaml"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def runs(self) -> Path:
        return self.root / "data" / "runs"

    @property
    def code(self) -> Path:
        """A fingerprint of the code behind each stage, for DVC to depend on."""
        return self.root / "data" / "code"

    @property
    def scratch(self) -> Path:
        """Caches and logs: ignored by git and DVC, and safe to delete."""
        return self.root / ".rarewatch"

    @property
    def champions(self) -> Path:
        return self.root / "data" / "champions"

    @property
    def set_aside(self) -> Path:
        """Batches that a scheduled run refused."""
        return self.root / "data" / "set-aside"

    def raw(self, dataset: str) -> Path:
        return self.root / "data" / "raw" / dataset

    def spec(self, dataset: str) -> Path:
        return self.root / "data" / "specs" / f"{dataset}.yaml"

    def parquet(self, dataset: str) -> Path:
        return self.root / "data" / "parquet" / dataset

    def validation(self, dataset: str) -> Path:
        return self.root / "data" / "validation" / f"{dataset}.json"

    def split(self, dataset: str, split: str) -> Path:
        return self.root / "data" / "splits" / dataset / split

    def run(self, dataset: str, split: str, model: str, seed: int) -> Path:
        return self.runs / dataset / split / model / str(seed)

    def champion(self, dataset: str) -> Path:
        return self.champions / dataset

    def champion_history(self, dataset: str) -> Path:
        return self.champions / ".history" / dataset
