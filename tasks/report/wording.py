"""Numbers as people read them."""

from collections.abc import Sequence

NOT_MEASURED = "–"


def percent(fraction: float | None, digits: int = 1) -> str:
    """Never rounds to a perfect 0% or 100% what is not."""
    if fraction is None:
        return NOT_MEASURED
    value, step = 100 * fraction, 10**-digits
    if 0 < value < step / 2:
        return f"<{step:.{digits}f}%"
    if 100 - step / 2 <= value < 100:
        return f">{100 - step:.{digits}f}%"
    return f"{value:.{digits}f}%"


def setting_percent(fraction: float) -> str:
    return f"{100 * fraction:g}%"


def points(difference: float, sign: str = "") -> str:
    return f"{100 * difference:{sign}z.2f}".replace("-", "−")


def decimal(value: float | None) -> str:
    return NOT_MEASURED if value is None else f"{value:z.4f}"


def whole(count: float) -> str:
    return f"{count:,.0f}"


def counted(count: int, noun: str) -> str:
    plural = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{plural}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOT_MEASURED
    if seconds < 1:
        return f"{1000 * seconds:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def shortened(name: str, limit: int = 40) -> str:
    """Cut in the middle, since names of one family differ at the end."""
    tail = (limit - 1) // 2
    return name if len(name) <= limit else f"{name[: limit - 1 - tail]}…{name[-tail:]}"


def listed(items: Sequence[str], limit: int = 6) -> str:
    shown = list(items) if len(items) <= limit else [*items[: limit - 1], f"{len(items) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
