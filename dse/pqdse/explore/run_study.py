"""A study from prepared kernels to a finished results folder."""

import platform
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from pqdse import __version__
from pqdse.base.errors import PqdseError
from pqdse.base.messages import tell
from pqdse.explore.buildable import with_buildable
from pqdse.explore.prepare import Prepared
from pqdse.explore.protection_costs import protection_costs
from pqdse.explore.pruning import prune
from pqdse.explore.revive import with_all_if_cheap
from pqdse.explore.runner.pool import Pool, ThreadPool
from pqdse.explore.runner.progress import ProgressView
from pqdse.explore.runner.subject import Plan
from pqdse.explore.runner.sweep import Sweep
from pqdse.explore.search.climb import climb
from pqdse.explore.search.loops import loop_work
from pqdse.explore.study import Study
from pqdse.program.compiler import LLVM_VERSION
from pqdse.results import folder as results
from pqdse.results.columns import join_points
from pqdse.results.manifest import Manifest, locked
from pqdse.results.parts import Parts
from pqdse.results.run import Run
from pqdse.results.sets import recombined

COMMIT_SECONDS = 0.4


def execute(
    prepared: Prepared,
    folder: Path,
    jobs: int,
    scheduler: str | None = None,
    write_report: Callable[[Run, Path], object] | None = None,
) -> Run:
    plans = {name: prepared.plan(name, whole=not prepared.study.search(name)) for name in prepared.subjects}
    results.check_writable(folder)  # before leaving a lock file in a stranger's folder
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        with closing(_open_pool(prepared, jobs, scheduler)) as pool:
            manifest = results.begin(folder, _description(prepared))
            points = _sweep(prepared, plans, pool, folder)
        results.finish(folder, manifest, {"points": points, **_derived_tables(prepared, manifest, points)})
        del points, plans
        for key in manifest["parts"].values():
            Parts(folder, key).merge()
        run = results.load(folder)
        if write_report:
            whole = with_all_if_cheap(run, prepared, bounded_here=isinstance(pool, ThreadPool))
            write_report(whole, folder / results.REPORT)
    return run


def _open_pool(prepared: Prepared, jobs: int, scheduler: str | None) -> Pool:
    cluster = prepared.study.settings.cluster
    if not scheduler and not cluster:
        return ThreadPool(prepared.subjects, jobs)
    try:
        from pqdse.explore.runner.dask_pool import DaskPool
    except ModuleNotFoundError as error:
        raise PqdseError(f"a cluster needs {error.name}. Install pqdse with its `cluster` extra.") from None
    return DaskPool(prepared.subjects, scheduler, cluster)


def _description(prepared: Prepared) -> Manifest:
    study = prepared.study
    return {
        "name": study.name,
        "versions": {"pqdse": __version__, "python": platform.python_version(), "clang": LLVM_VERSION},
        "study": study.resolved(),
        "study_directory": str(study.directory),
        "fingerprints": {name: subject.evaluator.fingerprint for name, subject in prepared.subjects.items()},
        "inputs": prepared.inputs,
        "operations": {name: subject.evaluator.operations for name, subject in prepared.subjects.items()},
        "buildable_kernels": [
            name for name, subject in prepared.subjects.items() if subject.evaluator.buildable
        ],
        "failed_checks": prepared.failed_checks,
        "timelines": [timeline._asdict() for timeline in prepared.timelines],
        "hosts": prepared.system.hosts() if prepared.system else {},
        "call_trees": prepared.system.call_trees() if prepared.system else {},
        "loops": _loop_places(prepared),
        "parts": {name: subject.key for name, subject in prepared.subjects.items()},
    }


def _loop_places(prepared: Prepared) -> dict[str, dict[str, str]]:
    """A climbed kernel may have loops in many files, which their labels do not tell."""
    searches = {name: prepared.study.search(name) for name in prepared.subjects}
    return {
        name: {loop.label: loop.place for loop in loop_work(prepared.subjects[name].evaluator.model.trace)}
        for name, search in searches.items()
        if search and search.method == "climb"
    }


def _policy(study: Study, sweep: Sweep, plan: Plan, resources: ExitStack) -> Callable[[], pa.Table]:
    settings, searching = study.settings, study.search(sweep.subject.kernel)
    if searching and searching.method == "climb":
        return partial(climb, sweep, settings.budget)
    if searching:
        from threadpoolctl import threadpool_limits

        from pqdse.explore.search.rounds import search

        # The surrogate's matrices are small, and its rounding must not depend on the number of cores.
        resources.enter_context(threadpool_limits(1))
        return partial(search, sweep, settings.sample, settings.seed)
    if settings.prune and sweep.subject.evaluator.has_bounds:
        # Power has no lower bound, so under a budget for it any design may be the one that fits.
        return partial(
            prune, sweep, plan, settings.sample, settings.seed, by_bounds=settings.budget.max_power is None
        )
    return partial(sweep.simulate, plan)


def _sweep(prepared: Prepared, plans: Mapping[str, Plan], pool: Pool, folder: Path) -> pa.Table:
    """Each kernel's policy has a thread. This one stores their rows, so nothing that they do delays that."""
    study = prepared.study
    sweeps = {}
    for name, subject in prepared.subjects.items():
        search = study.search(name)
        total = min(search.budget, subject.space.size) if search else len(plans[name])
        sweeps[name] = Sweep(subject, pool, Parts(folder, subject.key), total)

    def commit() -> None:
        for sweep in sweeps.values():
            sweep.commit()

    threads = ThreadPoolExecutor(len(sweeps), "policy")
    try:
        with closing(ProgressView(folder, sweeps)) as progress, ExitStack() as resources:
            progress.update(pool.slots)
            policies = [
                threads.submit(_policy(study, sweeps[name], plans[name], resources)) for name in sweeps
            ]
            running = set(policies)
            while running:
                done, running = wait(running, COMMIT_SECONDS, FIRST_EXCEPTION)
                commit()
                pool.refresh()
                for policy in done:
                    policy.result()
                progress.update(pool.slots)
    except KeyboardInterrupt:
        with suppress(PqdseError):
            commit()
        tell(f"What was done is in {folder}. The same command resumes it.")
        raise
    finally:
        threads.shutdown(wait=False)
    return join_points([policy.result() for policy in policies])


def _derived_tables(prepared: Prepared, manifest: Manifest, points: pa.Table) -> dict[str, pa.Table]:
    if prepared.system is None and not manifest["buildable_kernels"]:
        return {}
    run = Run(manifest["name"], manifest, results.to_frame(points))
    frames = {}
    if prepared.system:
        frames = {"system": recombined(run), "profile": prepared.system.profile()}
        run = replace(run, system=frames["system"])
    if len(buildable := with_buildable(run, {}, prepared).buildable):
        frames["buildable"] = buildable
    if len(protection := protection_costs(run, prepared)):
        frames["protection"] = protection
    return {name: results.from_frame(frame) for name, frame in frames.items()}
