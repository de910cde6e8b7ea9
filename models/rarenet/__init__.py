"""RareNet. Fitting needs torch and LightGBM; `blend` scores without them or scikit-learn, so it starts quickly."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimator import RareNet

__all__ = ["RareNet"]


def __getattr__(name: str) -> Any:
    if name != "RareNet":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .estimator import RareNet

    return RareNet
