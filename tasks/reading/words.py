"""Names, taken apart."""

import re
import unicodedata

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def words(name: str) -> list[str]:
    """`pkSeqID` gives pk, seq, id; `Flow Bytes/s` gives flow, bytes, s."""
    return [word.casefold() for word in _WORD_BREAK.split(unicodedata.normalize("NFKC", name)) if word]
