"""Hashes of the code behind a step, so that an edit reruns exactly the steps that it can affect."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from .workspace import PACKAGE

_RESOURCES = {".html", ".css", ".js"}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_fingerprint(*modules: str) -> str:
    """A hash of modules such as "tasks.split", of all that they import from this package, and of its resources."""
    reached: set[Path] = set()
    waiting = [source for module in modules for source in _sources(PACKAGE.joinpath(*module.split(".")))]
    while waiting:
        if (source := waiting.pop()) not in reached:
            reached.add(source)
            waiting += _uses(source)
    return digest({path.relative_to(PACKAGE).as_posix(): file_digest(path) for path in reached})


def _sources(module: Path) -> Iterator[Path]:
    files = (module.parent / f"{module.name}{suffix}" for suffix in (".py", ".yaml"))
    return (path for path in (*files, module / "__init__.py") if path.is_file())


@cache
def _uses(source: Path) -> list[Path]:
    if source.suffix != ".py":
        return []
    used = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = source.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for imported in (module, *(module / alias.name for alias in node.names)):
                used += _sources(imported)
    if source.name == "__init__.py" and source.parent.parent == PACKAGE / "tasks":
        used += [path for path in source.parent.rglob("*") if path.suffix in _RESOURCES]
    return used
