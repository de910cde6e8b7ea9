"""What runs on a Ray worker. It imports neither Prefect nor, until it has checked their versions, the libraries."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version
from socket import gethostname

from ..errors import RarewatchError
from ..models.catalog import MODULES
from ..tasks.fingerprint import code_fingerprint
from .workers import attempt

# Other versions would give other models under the same cache key, or fail to unpickle the rows.
_LIBRARIES = ("lightgbm", "numpy", "pandas", "pyarrow", "scikit-learn", "torch")


@cache
def environment() -> dict[str, str]:
    code = code_fingerprint("tasks.train.work", "models.own", *MODULES.values())
    return {**{name: _version(name) for name in _LIBRARIES}, "rarewatch code": code[:12]}


def _version(name: str) -> str:
    try:
        return version(name).partition("+")[0]  # torch's CPU and CUDA builds may be mixed
    except PackageNotFoundError:
        return "(none)"


def fit(expected: dict[str, str], pickled_call: bytes) -> object:
    found = environment()
    if other := [f"{name} {found.get(name)} (here: {own})" for name, own in expected.items() if found.get(name) != own]:
        return RarewatchError(
            f"the Ray worker on {gethostname()} has {', '.join(other)}. Install the same versions on every node."
        )
    return attempt(pickled_call)
