"""The file that a command writes, opened so that nothing of the user's is lost."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from ...errors import RarewatchError
from ..files import replacing
from ..reading.sources import files_at


def check_target(target: Path, model: Path, inputs: Sequence[str | Path] = ()) -> None:
    """Refuse an output that would destroy something that the command reads."""
    if target.is_dir():
        raise RarewatchError(f"{target} is a folder. Name a file to write.")
    if target.resolve().is_relative_to(model.resolve()):
        raise RarewatchError(f"{target} is inside the model's folder. Write it somewhere else.")
    if target.is_file():
        stored = [Path(path) for path in inputs if str(path) != "-" and not Path(path).is_fifo()]
        read = [file.stat() for path in stored for file in files_at(path)]
        read += [os.fstat(sys.stdin.fileno())] if "-" in inputs else []
        if any(os.path.samestat(target.stat(), each) for each in read):
            raise RarewatchError(f"{target} is also an input, which the output would overwrite. Choose another name.")


@contextmanager
def opened(target: Path | None, live: bool = False, tell: Callable[[str], None] | None = None) -> Iterator[IO[bytes]]:
    """None is standard output. A file appears only once it is whole, unless it is `live` and so read as it grows."""
    if target is None:
        yield sys.stdout.buffer
    elif target.exists() and not target.is_file():
        # A device or a named pipe must be written to, not replaced.
        with target.open("wb") as file:
            yield file
    elif live:
        real = target.resolve()
        real.parent.mkdir(parents=True, exist_ok=True)
        # A stream cannot be scored again, so a restart must not erase the last one's verdicts.
        kept = _set_aside(real) if real.exists() and real.stat().st_size else real
        if tell and kept != real:
            tell(f"The earlier {target} is now {kept.name}.")
        with _like(kept, real) as file:
            yield file
    else:
        with replacing(target.resolve()) as draft, _like(target, draft) as file:
            yield file


def _set_aside(file: Path) -> Path:
    names = (file.with_stem(f"{file.stem}.{number}") for number in count(1))
    return file.rename(next(name for name in names if not os.path.lexists(name)))


@contextmanager
def _like(earlier: Path, new: Path) -> Iterator[IO[bytes]]:
    """Verdicts hold addresses, so a file that was private stays private."""
    with new.open("wb") as file:
        if earlier.exists():
            shutil.copymode(earlier, new)
        yield file
