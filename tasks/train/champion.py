"""Each dataset's best model, chosen on the clean split's validation rows."""

import shutil
from pathlib import Path

from ..files import read_json, replacing, write_json
from ..params import Params
from ..workspace import Workspace

RECORD = "champion.json"


def choose_champion(runs: Path, dataset: str, params: Params) -> tuple[str, int] | None:
    """The model and seed with the best validation macro-F1, recorded in champion.json. The first seed competes."""
    # Every run's check stage imports this module, and should not wait for these.
    import pandas as pd

    from ..evaluate import macro_f1

    seed, scores = params.seeds[0], {}
    for model in params.models:
        if (path := runs / dataset / "clean" / model / str(seed) / "validation.parquet").is_file():
            rows = pd.read_parquet(path, columns=["label", "predicted"])
            scores[model] = macro_f1(rows.loc[:, "label"], rows.loc[:, "predicted"])
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    write_json(runs / dataset / RECORD, {"model": best, "seed": seed, "validation_macro_f1": scores})
    return best, seed


def crown(workspace: Workspace, dataset: str, champion: tuple[str, int]) -> None:
    with replacing(workspace.champion(dataset)) as draft:
        shutil.copytree(workspace.run(dataset, "clean", *champion) / "model", draft)


def restore_champion(workspace: Workspace, dataset: str) -> None:
    """DVC does not track the champion's copy, so `dvc pull` brings the runs without it and leaves nothing to rerun."""
    record = workspace.runs / dataset / RECORD
    if record.is_file() and not workspace.champion(dataset).exists():
        chosen = read_json(record)
        if workspace.run(dataset, "clean", chosen["model"], chosen["seed"]).is_dir():
            crown(workspace, dataset, (chosen["model"], chosen["seed"]))
