"""Compare the RTL of seeded random kernels with their C, on random calls that were not traced.

Each kernel's outcome is added to --log at once, and a later run with the same log does only what is missing
or went wrong. Several runs with different --first may share a log. --keep saves what went wrong.
"""

import json
import runpy
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import REPOSITORY, Figures, run, table

GENERATOR = runpy.run_path(str(REPOSITORY / "tests" / "rtl" / "random_kernels.py"))
LINT_EVERY = 4  # it takes a fifth of a kernel's time


def read_log(log: Path) -> dict[int, dict[str, Any]]:
    lines = log.read_text().splitlines() if log.exists() else []
    return {each["seed"]: each for each in map(json.loads, lines)}


def try_kernels(seeds: range, log: Path, keep: Path | None) -> None:
    done = {seed for seed, each in read_log(log).items() if each["outcome"] != "wrong"}
    with TemporaryDirectory() as folder:
        for seed in (seed for seed in seeds if seed not in done):
            found = GENERATOR["check"](seed, Path(folder), linted=seed % LINT_EVERY == 0)
            with log.open("a") as file:
                print(json.dumps({"seed": seed, **found}), file=file)
            if found["outcome"] == "wrong":
                design = GENERATOR["random_soc"](seed), GENERATOR["random_point"](seed)
                print(f"kernel {seed}, {design}:\n{found['reason']}", file=sys.stderr)
            if found["outcome"] == "wrong" and keep:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"kernel{seed}.c").write_text(GENERATOR["random_kernel"](seed))


def cycle_errors(found: list[dict[str, Any]]) -> str:
    """Of the designs whose rows count all that their RTL does."""

    def is_whole(seed: int) -> bool:
        point = GENERATOR["random_point"](seed)
        return {point["memory"], point.get("memory.a", "dma")} <= {"dma", "shared"}

    cycles = [each["cycles"] for each in found if each["outcome"] == "right" and is_whole(each["seed"])]
    errors = [abs(model / rtl - 1) for rtl, model in cycles]
    row = [f"{len(errors):,}", f"{sum(each <= 0.02 for each in errors):,}", f"{max(errors, default=0):.0%}"]
    return table(["With `dma` or `shared`", "Cycles within 2% of the RTL's", "Worst"], [row])


def figures(args: Namespace) -> Figures:
    seeds = range(args.first, args.first + args.count)
    try_kernels(seeds, args.log, args.keep)
    found = [each for seed, each in read_log(args.log).items() if seed in seeds]
    outcomes = Counter(each["outcome"] for each in found)
    row = [len(found), *(outcomes[each] for each in ("right", "wrong", "refused"))]
    row += [sum(each.get(key, 0) for each in found) for key in ("matched", "errors")]
    header = [
        "Kernels",
        "Right",
        "Wrong",
        "Refused",
        "Calls that matched",
        "Calls that rightly gave an error",
    ]
    yield "random_kernels", table(header, [[f"{count:,}" for count in row]])
    yield "random_kernels.cycles", cycle_errors(found)
    reasons = Counter(
        each["reason"].split(": ", 1)[-1][:90] for each in found if each["outcome"] == "refused"
    )
    for reason, count in reasons.most_common():
        print(f"refused {count}: {reason}", file=sys.stderr)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000, help="kernels (default: %(default)s)")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--log", type=Path, default=REPOSITORY / "build" / "random_kernels.jsonl")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    run(figures, parser)
