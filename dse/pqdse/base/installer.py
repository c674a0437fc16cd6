"""Pinned tools from conda-forge, installed at first use and without root."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pqdse.base.errors import PqdseError
from pqdse.base.folders import cache_dir

INSTALLED_MARK = ".pqdse-installed"


def prefix_of(name: str, specs: Sequence[str]) -> Path:
    """Where `install` puts these packages."""
    pins = hashlib.sha256(" ".join(sorted(specs)).encode()).hexdigest()[:8]
    # Packages record their prefix, so it must not depend on a link that may go away.
    return (cache_dir() / "tools").resolve() / f"{name}-{pins}"


def install(name: str, specs: Sequence[str]) -> Path:
    """The prefix that holds these conda-forge packages, which are downloaded at first use."""
    prefix = prefix_of(name, specs)
    if (prefix / INSTALLED_MARK).exists():
        return prefix
    if (sys.platform, os.uname().machine) != ("linux", "x86_64"):
        raise PqdseError(
            f"{name} is available for Linux on x86-64 only. Elsewhere, run the Docker image, "
            "with --platform linux/amd64."
        )
    # Its own process keeps the installer's event loop, threads and memory out of the caller.
    command = [sys.executable, "-P", "-m", "pqdse.base.conda", name, str(prefix), *specs]
    installer = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if installer.returncode:
        raise PqdseError(
            f"could not install {name} into {prefix}: {installer.stdout.strip() or 'interrupted'}\n"
            "Run 'pqdse tools install' on a machine that has a network and shares this folder, "
            "or name a mirror of conda-forge in PQDSE_CONDA_CHANNEL."
        )
    return prefix
