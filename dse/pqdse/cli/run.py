"""Run a study: trace, prune, simulate, and write the tables and the report. Running it again resumes it."""

import signal
from argparse import ArgumentParser, Namespace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pqdse.base.messages import tell
from pqdse.cli import options, publish

if TYPE_CHECKING:
    from pqdse.results.run import Run


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a YAML file, or a bundled name such as paper")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the results folder (default: results/NAME)")
    options.add_jobs(parser)
    options.add_backend(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="simulate on this Dask cluster")
    parser.add_argument("--dry-run", action="store_true", help="only count the points and estimate the time")
    parser.add_argument("--publish", action="store_true", help="then do as `pqdse publish` does")
    publish.add_servers(parser, required=False)


def _dry_run(args: Namespace) -> None:
    from pqdse.api.run import dry_run
    from pqdse.design.batching import all_cores

    cost = dry_run(args.study, backend=args.backend, gem5_aladdin=args.gem5_aladdin)
    for kernel, points, simulations, seconds in cost.itertuples(index=False):
        print(f"{kernel}: {points} points, at most {simulations} simulations, {seconds:.1f} CPU seconds")
    jobs = args.jobs or all_cores()
    time = timedelta(seconds=max(1, round(cost["cpu_seconds"].sum() / jobs)))
    print(f"Total: {sum(cost['points'].tolist())} points")
    print(f"Estimated time, before pruning and reuse: {time} with --jobs {jobs}")


def stop_on_signals() -> None:
    """A batch system's warning before it pre-empts the run, and Ctrl-C even where a shell has it ignored."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)


def conclude(run: "Run", args: Namespace) -> None:
    from pqdse.design.batching import report_failures
    from pqdse.results.folder import REPORT
    from pqdse.results.picks import picks
    from pqdse.results.sets import recommend
    from pqdse.results.status import describe, status
    from pqdse_analytics.advice import describe_advice, is_advice, require_met
    from pqdse_analytics.summary import describe_picks

    assert run.folder
    tell(f"{describe(status(run.folder))}. Report: {run.folder / REPORT}")
    if is_advice(run):
        print(describe_advice(run), flush=True)
    else:
        states = run.points["status"]
        failures = run.points.loc[states == "failed", "reason"].tolist()
        report_failures(failures, int((states != "pruned").sum()))
        print(describe_picks(run, picks(run), recommend(run)), flush=True)
    if args.publish:
        publish.publish_run(run, args)
    require_met(run)


def main(args: Namespace) -> None:
    if args.dry_run:
        return _dry_run(args)
    if args.publish:
        publish.check_servers(args)
    stop_on_signals()

    from pqdse.api import run as api

    run = api.run(
        args.study,
        args.out,
        jobs=args.jobs,
        backend=args.backend,
        scheduler=args.scheduler,
        gem5_aladdin=args.gem5_aladdin,
    )
    return conclude(run, args)
