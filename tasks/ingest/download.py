"""Fetching a dataset's published files, each held to its hash."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote

import httpx

from ...errors import RarewatchError
from ..specs import PublishedFile, Spec
from .intake import Progress

MIRROR_VARIABLE = "RAREWATCH_MIRROR"
_TIMEOUT_SECONDS = 30


def download(spec: Spec, folder: Path, progress: Progress | None = None) -> list[Path]:
    files = [file for file in spec.files if file.url and file.sha256]
    if not files and spec.source:
        raise RarewatchError(
            f"{spec.title} cannot be downloaded directly. Start at {spec.source} and get {spec.where}. "
            f"Then run `rarewatch data add {spec.name} PATH`."
        )
    if not files:
        raise RarewatchError(f"Name the files to add: `rarewatch data add {spec.name} FILES`.")
    return [_fetch(spec, file, folder / Path(file.name).name, progress) for file in files]


def _fetch(spec: Spec, file: PublishedFile, target: Path, progress: Progress | None) -> Path:
    mirror = os.getenv(MIRROR_VARIABLE)
    url = f"{mirror.rstrip('/')}/{quote(file.name)}" if mirror else str(file.url)
    advice = f"Try again, or get {spec.where} from {spec.source} and run `rarewatch data add {spec.name} PATH`."
    digest = hashlib.sha256()
    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as reply,
            target.open("wb") as out,
        ):
            if not reply.is_success:
                raise RarewatchError(f"{url} answered {reply.status_code} {reply.reason_phrase}. {advice}")
            for data in reply.iter_bytes():
                out.write(data)
                digest.update(data)
                if progress:
                    progress(reply.num_bytes_downloaded, int(reply.headers.get("content-length", 0)))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise RarewatchError(f"{url} could not be downloaded ({error}). {advice}") from None
    if digest.hexdigest() != file.sha256:
        raise RarewatchError(
            f"{url} is not the published {file.name}: its SHA-256 hash is {digest.hexdigest()}, not {file.sha256}. "
            f"{advice}"
        )
    return target
