"""Choose the accelerators for whole operations of an unmodified program, within a budget."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pqdse.base.errors import InputError
from pqdse.cli import options, publish
from pqdse.cli.run import conclude, stop_on_signals

_CORE = "permute=124,40kGE"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="SOURCE", help="C files with a main, or bundled workloads"
    )
    parser.add_argument(
        "--top", action="append", default=[], metavar="F", help="an operation; give one or more"
    )
    options.add_build(parser)
    options.add_model(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the results folder (default: results/NAME)")
    needs = parser.add_argument_group("requirements")
    needs.add_argument(
        "--max-area", metavar="A", help="of all that is added: µm², or such as 0.1mm2 or 130kGE"
    )
    needs.add_argument("--max-power", metavar="P", help="of the accelerators: mW, or such as 500uW")
    for name, metavar, meaning in (
        ("--max-time", "[F=]T", "of the mean operation: host cycles, or such as 2ms"),
        ("--max-tail-time", "[F=]T", "the same for its 95th percentile"),
        ("--weight", "F=W", "how much an operation counts (default: 1)"),
        ("--public", "NAME,...", "the parameters and globals that hold no secret"),
        ("--core", "F=CYCLES,AREA[,POWER]", "hardware for a function that you have already"),
        ("--set", "NAME=VALUE", "a parameter of every design, such as clock_ns=5"),
    ):
        needs.add_argument(name, action="append", default=[], metavar=metavar, help=meaning)
    needs.add_argument(
        "--constant-time", action="store_true", help="no accelerator's time depends on a secret"
    )
    needs.add_argument("--masking", type=int, default=0, metavar="ORDER", help="of every accelerator")
    needs.add_argument("--fault-detection", metavar="KIND", help="duplication or recomputation")
    parser.add_argument(
        "--points",
        type=options.positive_integer,
        metavar="N",
        help="to try of the best kernel (default: 300)",
    )
    options.add_jobs(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="simulate on this Dask cluster")
    parser.add_argument("--publish", action="store_true", help="then do as `pqdse publish` does")
    publish.add_servers(parser, required=False)


def _pairs(words: list[str], option: str, example: str) -> dict[str, str]:
    if bare := [word for word in words if "=" not in word]:
        raise InputError(f"{option} {bare[0]}: give a name and a value, such as {example}.")
    return {name.strip(): value.strip() for name, _, value in (word.partition("=") for word in words)}


def _for_each(words: list[str], operations: list[str]) -> dict[str, str]:
    """A value with no name is for all the operations that have none of their own."""
    general = {name: word for word in words if "=" not in word for name in operations}
    return general | _pairs([word for word in words if "=" in word], "", "")


def _core(text: str) -> dict[str, str]:
    if len(figures := text.split(",")) not in (2, 3):
        raise InputError(f"--core: '{text}' is not cycles and an area, and perhaps a power, as in {_CORE}.")
    return dict(zip(("cycles", "area", "power"), figures, strict=False))


def main(args: Namespace) -> None:
    if args.publish:
        publish.check_servers(args)
    stop_on_signals()

    from pqdse.api.advise import advise

    operations = args.top or args.inputs
    run = advise(
        args.inputs,
        args.top,
        out=args.out,
        soc=args.soc,
        technology=args.technology,
        cflags=args.cflags,
        args=args.args,
        max_area=args.max_area,
        max_power=args.max_power,
        max_time=_for_each(args.max_time, operations),
        max_tail_time=_for_each(args.max_tail_time, operations),
        weights=_pairs(args.weight, "--weight", f"{operations[0]}=3"),
        constant_time=args.constant_time,
        public=",".join(args.public).replace(",", " ").split(),
        masking=args.masking,
        fault_detection=args.fault_detection,
        cores={name: _core(text) for name, text in _pairs(args.core, "--core", _CORE).items()},
        settings=_pairs(args.set, "--set", "clock_ns=5"),
        points=args.points,
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    conclude(run, args)
