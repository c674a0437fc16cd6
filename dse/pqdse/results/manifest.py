"""What a results folder says about itself, and the lock that lets one process at a time write to it."""

import fcntl
import json
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pqdse.base.errors import InputError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
PROGRESS = "progress.json"
LOCK = "lock"
_REQUIRED = {
    **dict.fromkeys(("name", "run_id", "started", "study_directory"), str),
    **dict.fromkeys(("study", "parts"), dict),
    "complete": bool,
    "tables": list,
}
_OPTIONAL = {
    **dict.fromkeys(("home", "inputs", "operations", "failed_checks", "hosts", "call_trees", "loops"), dict),
    **dict.fromkeys(("timelines", "buildable_kernels"), list),
}
_INPUTS = {"root": str, "directories": list, "files": dict, "bundled": dict}

Manifest = dict[str, Any]


def _lacking(section: Manifest, kinds: Mapping[str, type]) -> list[str]:
    return [key for key, kind in kinds.items() if not isinstance(section.get(key), kind)]


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} holds no results: it has no {MANIFEST}. Name the --out folder of a run.")
    try:
        manifest: Manifest = json.loads(path.read_bytes())
        version = manifest["format_version"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or is not pqdse's. Use another folder.") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{path} has format {version}, and this pqdse reads formats 1 to {FORMAT_VERSION}.")
    given = {key: kind for key, kind in _OPTIONAL.items() if manifest.get(key) is not None}
    wrong = _lacking(manifest, _REQUIRED | given)
    if wrong := wrong or (_lacking(manifest["inputs"], _INPUTS) if "inputs" in given else []):
        raise InputError(f"{path} is damaged: it lacks '{wrong[0]}'. Run the study into another folder.")
    return manifest


def home_of(folder: Path) -> dict[str, str | int]:
    """What tells a folder from its copies: moving it keeps its inode, and restoring it its path."""
    return {"path": str(folder.resolve()), "inode": folder.stat().st_ino}


def own_run_id(folder: Path, manifest: Manifest) -> str:
    """A copy has an id of its own, since it and its original may go on to hold different runs."""
    here = home_of(folder)
    if here.items() & manifest.get("home", here).items():
        return str(manifest["run_id"])
    return uuid.uuid5(uuid.NAMESPACE_OID, f"{manifest['run_id']} {here['path']!a}").hex


def _try_to_lock(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The kernel releases the lock however the process ends, so a killed run leaves none behind."""
    with (folder / LOCK).open("ab") as file:
        for _ in range(10):  # `is_locked` holds it for an instant
            if _try_to_lock(file, fcntl.LOCK_EX):
                yield
                return
            time.sleep(0.02)
    raise InputError(f"another pqdse is writing to {folder}. Wait for it, or choose another --out.")


def is_locked(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    with (folder / LOCK).open("rb") as file:
        return not _try_to_lock(file, fcntl.LOCK_SH)
