"""The unpacked bytes of one file."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...errors import RarewatchError
from .limits import MAX_EXPANSION, expands_too_far

_UNPACKERS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile) as error:
        raise RarewatchError(f"{name} is damaged or cut short ({error}). Fetch or export it again.") from None
    except OSError as error:
        raise RarewatchError(f"{name} cannot be read: {error.strerror or error}. Check the file.") from None


def expansion_error(name: str) -> RarewatchError:
    return RarewatchError(
        f"{name} expands to over {MAX_EXPANSION} times its size, which real flows do not. "
        "If you trust it, unpack it yourself and use the result."
    )


class Stream:
    """Reads a buffered binary file, unpacking it where its first bytes say that it is packed."""

    def __init__(self, name: str, file: Any, live: bool, shrinkage: float) -> None:
        self.name = name
        self.live = live
        self._packed = self.file = file
        self._shrinkage = shrinkage
        self._unpacked_bytes = 0
        start = self.peek()
        for magic, unpack in _UNPACKERS.items():
            if start.startswith(magic):
                self.file = unpack(file)

    def peek(self) -> bytes:
        with reporting_damage(self.name):
            return self.file.peek(512)

    def read(self, size: int) -> bytes:
        """Up to `size` bytes. A live stream gives what has arrived, without waiting for more."""
        with reporting_damage(self.name):
            data = self.file.read1(size) if self.live else self.file.read(size)
        self._unpacked_bytes += len(data)
        if expands_too_far(self._unpacked_bytes, self.position):
            raise expansion_error(self.name)
        return data

    @property
    def seekable(self) -> bool:
        """Whether jumping about in the file is cheap."""
        return isinstance(self.file, io.BufferedReader) and not self.live

    @property
    def position(self) -> int:
        """How many of the stored bytes have been read."""
        return self._unpacked_bytes if self.live else int(self._packed.tell() * self._shrinkage)
