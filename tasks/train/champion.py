"""Each dataset's best model on the clean split's validation rows, which challenges the champion in use."""

from pathlib import Path

from ..files import write_json
from ..params import Params

RECORD = "champion.json"


def choose_champion(runs: Path, dataset: str, params: Params) -> None:
    """Record the model with the best validation macro-F1. The first seed competes."""
    # Every run's promote stage imports this module, and should not wait for these.
    import pandas as pd

    from ..evaluate import macro_f1

    seed, scores = params.seeds[0], {}
    for model in params.models:
        if (path := runs / dataset / "clean" / model / str(seed) / "validation.parquet").is_file():
            rows = pd.read_parquet(path, columns=["label", "predicted"])
            scores[model] = macro_f1(rows.loc[:, "label"], rows.loc[:, "predicted"])
    if not scores:
        return
    best = max(scores, key=scores.__getitem__)
    write_json(runs / dataset / RECORD, {"model": best, "seed": seed, "validation_macro_f1": scores})
