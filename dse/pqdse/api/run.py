"""The calls behind `pqdse run`."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from pqdse.base.messages import tell
from pqdse.base.owned_files import OwnedFiles
from pqdse.design.batching import all_cores
from pqdse.results.run import Run

if TYPE_CHECKING:
    from pqdse.explore.study import Study

StudySource = str | Path | Mapping[str, object]


def default_folder(name: str) -> Path:
    """Under results/, whatever the study is called."""
    return Path("results", re.sub(r"[^\w-]+", "-", name)[:100].strip("-") or "study")


def _write_report(run: Run, path: Path) -> None:
    from pqdse_analytics.report import write_report

    write_report(run, path)


def _write_advice(study: "Study", folder: Path, jobs: int) -> Path:
    from pqdse.advice.study import FILE, advised
    from pqdse.results.folder import check_writable

    check_writable(folder)
    (files := OwnedFiles(folder, "advice")).check([FILE])
    (path,) = files.write({FILE: advised(study, jobs)})
    tell(f"Running {path}.")
    return path


def run(
    study: StudySource,
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    backend: str | None = None,
    scheduler: str | None = None,
    gem5_aladdin: Path | None = None,
    report: bool = True,
) -> Run:
    """Run a study, or resume it if `out` holds some results. If it names no kernels, they are chosen."""
    from pqdse.explore.prepare import prepare
    from pqdse.explore.run_study import execute
    from pqdse.explore.study import load_study

    loaded = load_study(study, backend)
    jobs = jobs or all_cores()
    folder = Path(out) if out else default_folder(loaded.name)
    if loaded.asks_for_advice:
        loaded = load_study(_write_advice(loaded, folder, jobs), backend)
    return execute(
        prepare(loaded, jobs, gem5_aladdin), folder, jobs, scheduler, _write_report if report else None
    )


def dry_run(
    study: StudySource, *, backend: str | None = None, gem5_aladdin: Path | None = None
) -> pd.DataFrame:
    """For each kernel: its points, the most simulations that a run needs, and their CPU seconds."""
    from pqdse.explore.estimate import estimate
    from pqdse.explore.prepare import prepare
    from pqdse.explore.study import load_study

    loaded = load_study(study, backend)
    if loaded.asks_for_advice:
        with TemporaryDirectory() as folder:
            loaded = load_study(_write_advice(loaded, Path(folder), all_cores()), backend)
    return estimate(prepare(loaded, all_cores(), gem5_aladdin))
