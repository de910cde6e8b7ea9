"""RareNet. Fitting needs torch and LightGBM; scoring needs neither, so it starts quickly."""

from .estimator import RareNet

__all__ = ["RareNet"]
