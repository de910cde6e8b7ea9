"""Column names: the same column under another spelling is the same column."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from .flowmeter import common_name
from .words import words


@lru_cache(maxsize=2**14)
def name_key(name: str) -> str:
    """What is left of a name without its letter case, spacing, punctuation and CICFlowMeter dialect."""
    return "".join(words(common_name(name))) or name.strip()


def positional_name(index: int) -> str:
    return f"column_{index + 1}"


def is_positional(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def tidy_names(cells: Sequence[str]) -> list[str]:
    """Names without stray spaces, none empty and no two the same. A repeat is numbered as pandas does it."""
    names: dict[str, None] = {}
    for index, cell in enumerate(cells):
        name = stem = cell.strip() or positional_name(index)
        repeats = 0
        while name in names:
            repeats += 1
            name = f"{stem}.{repeats}"
        names[name] = None
    return list(names)


def match_names(wanted: Mapping[str, Sequence[str]], found: Sequence[str]) -> dict[str, str]:
    """For each wanted name that is there, as itself or one of its aliases, the name that the file has for it."""
    matches: dict[str, str] = {}
    for key in (str, name_key):
        taken = set(matches.values())
        free = {key(name): name for name in reversed(found) if name not in taken}
        for name, aliases in wanted.items():
            for spelling in (name, *aliases):
                if name not in matches and key(spelling) in free:
                    matches[name] = free.pop(key(spelling))
    return {name: matches[name] for name in wanted if name in matches}
