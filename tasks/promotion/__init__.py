"""Which model is in use for each dataset. Importing this loads no table library, since every run passes here."""

from .decide import promote, promote_by_hand, require_champion, roll_back
from .record import Decision, Record, read_decisions, read_record

__all__ = [
    "Decision",
    "Record",
    "promote",
    "promote_by_hand",
    "read_decisions",
    "read_record",
    "require_champion",
    "roll_back",
]
