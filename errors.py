"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class RarewatchError(ValueError):
    """Bad input. The message names the file, the cause and the next step; commands print it without a traceback."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest valid word, or all of them where none is near."""
    choices = list(known)
    nearest = get_close_matches(word, choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
