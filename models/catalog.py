"""The estimators that params.yaml and model folders may name. Only these are ever imported on their word."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import RarewatchError, did_you_mean

if TYPE_CHECKING:
    from .base import Estimator

MODULES = {
    "Autoencoder": "models.baselines.autoencoder",
    "BiLSTM": "models.baselines.lstm",
    "DNN": "models.baselines.dnn",
    "FCTCNN": "models.fctcnn",
    "FlatNode": "models.fctcnn.flat",
    "HiSeqTCN": "models.hiseq",
    "LSTM": "models.baselines.lstm",
    "LightEnsemble": "models.baselines.ensemble",
    "LightGBM": "models.baselines.boosting",
    "RNN": "models.baselines.lstm",
    "RandomForest": "models.baselines.forest",
    "RareNet": "models.rarenet",
    "SVM": "models.baselines.svm",
}


def estimator_class(name: str) -> "type[Estimator]":
    if name not in MODULES:
        raise RarewatchError(f"unknown estimator '{name}'. {did_you_mean(name, MODULES)}")
    return getattr(import_module(f"..{MODULES[name]}", __package__), name)
