"""Simulate points of one kernel, and print one CSV row for each, in order. No stored result is used."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pqdse.base.text import write_csv_by_column
from pqdse.cli import options
from pqdse.design.batching import report_failures
from pqdse.design.defaults import BACKENDS
from pqdse.design.points_file import parse_settings, points_of_records, read_points
from pqdse.explore.listed import evaluate_listed
from pqdse.program.resolve import resolve_kernel


def arguments(parser: ArgumentParser) -> None:
    options.add_program(parser)
    options.add_secrets(parser)
    options.add_sizes(parser)
    parser.add_argument("--points", type=Path, metavar="FILE.csv", help="a column for each parameter to set")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="the one point to simulate; with --points, the value wherever the file gives none",
    )
    options.add_model(parser)
    options.add_backend(parser)
    options.add_jobs(parser)


def main(args: Namespace) -> None:
    gc.disable()  # points and rows hold no cycles, and all live until they are printed
    settings = parse_settings(args.set)
    listed = read_points(args.points, settings) if args.points else points_of_records([settings])
    kernel = resolve_kernel(
        args.inputs, args.top, args.cflags, args.args, secrets=args.secrets, sizes=args.sizes
    )
    backend = args.backend or BACKENDS[0]
    table = evaluate_listed(kernel, listed, backend, args.technology, args.soc, args.gem5_aladdin, args.jobs)
    write_csv_by_column(sys.stdout, table)
    sys.stdout.flush()
    outcomes = zip(table["status"], table["reason"], strict=True)
    report_failures([reason for status, reason in outcomes if status == "failed"], len(listed.points))
