"""Where rows come from: files, folders, members of zip archives and streams."""

import io
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from ...errors import RarewatchError
from .limits import MAX_ARCHIVE_FILES, expands_too_far
from .stream import Stream, expansion_error, reporting_damage

_DOCUMENT_SUFFIXES = {".md", ".pdf", ".doc", ".docx", ".htm", ".html", ".png", ".jpg", ".md5", ".sha256", ".dvc"}
_DOCUMENT_NAMES = ("readme", "read me", "license", "licence", "thumbs.db", "desktop.ini", "~$")


@dataclass(frozen=True)
class Source:
    """One table's worth of bytes."""

    name: str
    opener: Callable[[], AbstractContextManager[Any]]
    stored_bytes: int = 0
    # Stored over unpacked size, for a member of an archive.
    shrinkage: float = 1.0
    # A live source can be read only once, and its rows are handed on as they arrive.
    live: bool = False

    @classmethod
    def from_stream(cls, name: str, file: IO[bytes]) -> "Source":
        buffered = file if hasattr(file, "peek") else io.BufferedReader(file)  # pyright: ignore[reportArgumentType]
        return cls(name, partial(nullcontext, buffered), live=True)

    @contextmanager
    def open(self) -> Iterator[Stream]:
        with reporting_damage(self.name):
            opened = self.opener()
        with opened as file:
            yield Stream(self.name, file, self.live, self.shrinkage)


def find_sources(paths: Iterable[str | Path]) -> list[Source]:
    """The sources in these files, folders and archives, in order. `-` is standard input; it and pipes are live."""
    sources = []
    for path in paths:
        if str(path) == "-":
            sources.append(Source.from_stream("standard input", sys.stdin.buffer))
        elif Path(path).is_fifo():
            sources.append(Source(str(path), partial(Path(path).open, "rb"), live=True))
        else:
            sources += [source for file in files_at(Path(path)) for source in file_sources(file, str(file))]
    return sources


def files_at(path: Path) -> list[Path]:
    """The file itself, or the data files anywhere in a folder."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        cause = "is neither a file nor a folder" if path.exists() else "does not exist"
        raise RarewatchError(f"{path} {cause}. Check the path.")
    if files := data_files(path):
        return files
    raise RarewatchError(f"{path} holds no data files. Name the folder that does, or the files.")


def data_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if not file.is_dir() and is_data(file.relative_to(folder)))


def file_sources(file: Path, name: str) -> list[Source]:
    """The sources in one file, which messages call `name`."""
    with reporting_damage(name):
        with file.open("rb") as opened:
            if opened.read(4) != b"PK\x03\x04":
                return [Source(name, partial(file.open, "rb"), file.stat().st_size)]
        with zipfile.ZipFile(file) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
    if any(member.filename in ("[Content_Types].xml", "mimetype") for member in members):
        raise RarewatchError(f"{name} is a spreadsheet or a document. Save its table as CSV.")
    if len(members) > MAX_ARCHIVE_FILES:
        raise RarewatchError(f"{name} holds over {MAX_ARCHIVE_FILES:,} files. Split it.")
    if expands_too_far(sum(member.file_size for member in members), file.stat().st_size):
        raise expansion_error(name)
    members = [member for member in members if not member.is_dir() and is_data(PurePosixPath(member.filename))]
    if not members:
        raise RarewatchError(f"{name} holds no data files. Check that it is the right archive.")
    return [
        Source(
            f"{name}/{member.filename}",
            partial(_open_member, file, member),
            member.compress_size,
            member.compress_size / max(member.file_size, 1),
        )
        for member in members
    ]


@lru_cache(maxsize=1)
def _archive(file: Path, _changed: int) -> zipfile.ZipFile:
    """Kept open between members, since listing it again for each would take time by the square of their number."""
    return zipfile.ZipFile(file)


def _open_member(file: Path, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return _archive(file.resolve(), file.stat().st_ctime_ns).open(member)
    except RuntimeError:
        raise RarewatchError(f"{file} needs a password or a rare compression method. Unpack it first.") from None


def is_data(relative: PurePath) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in relative.parts)
    document = relative.suffix.lower() in _DOCUMENT_SUFFIXES or relative.name.lower().startswith(_DOCUMENT_NAMES)
    return not (hidden or document)
