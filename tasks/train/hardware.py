"""What there is to train on."""

from joblib import cpu_count

from ...errors import RarewatchError


def cores() -> int:
    """The physical cores that this process may use, within any container's limit."""
    return cpu_count(only_physical_cores=True)


def gpus(device: str) -> list[str]:
    """The cards that the `device` param selects, as torch names them."""
    if device == "cpu":
        return []
    import torch

    found = [f"cuda:{index}" for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
    if device == "cuda" and not found:
        raise RarewatchError("params.yaml: device is cuda, but torch sees no GPU here. Set `device: auto`.")
    return found


def own_device(device: str) -> str:
    """A worker on a cluster is told only `auto` or `cuda`, and sees just the card that it was given."""
    return device if ":" in device else next(iter(gpus(device)), "cpu")


def device_name(device: str) -> str:
    if device == "cpu":
        return device
    import torch

    return torch.cuda.get_device_name(device)
