"""Write the hand-off for an RTL team: a spec, a C driver, golden vectors and, for a static point, RTL.

INPUT is the results folder of a run, whose pick or point is exported. It can also be a bundled kernel or C
files, with the point given by --set. With --system, a run's recommended set is exported as one block.
"""

import gc
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.cli import options
from pqdse.cli.tech import add_dont_use

_OF_THE_STUDY = ("top", "cflags", "args", "sizes", "technology")
_OF_ONE_DESIGN = (
    "kernel",
    "set",
    "verify",
    "calls",
    "seed",
    "liberty",
    "secrets",
    "interface",
    "streams",
    "leakage",
    "traces",
)


def arguments(parser: ArgumentParser) -> None:
    options.add_program(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="D", help="the folder to write")
    parser.add_argument("--kernel", metavar="K", help="needed if the run has several")
    parser.add_argument("--workload", metavar="W", help="whose pick (default: the one that gains most)")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--pick", metavar="P", help="fastest, balanced (the default) or smallest")
    which.add_argument("--point", metavar="ID", help="any simulated point, by its point_id")
    which.add_argument(
        "--system", action="store_true", help="the recommended set, for all workloads or that of --workload"
    )
    parser.add_argument(
        "--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE", help="change a parameter"
    )
    parser.add_argument("--interface", choices=("bus", "gmu"), help="gmu adds a top level with GMU's streams")
    parser.add_argument(
        "--streams",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=STREAM",
        help="for gmu: public, secret or random",
    )
    parser.add_argument(
        "--rtl",
        action=BooleanOptionalAction,
        help="SystemVerilog and a test bench (default: if there is any)",
    )
    parser.add_argument(
        "--verify", action="store_true", help="lint the RTL, and compare it with the C in Verilator"
    )
    parser.add_argument("--calls", type=int, metavar="N", help="random calls for --verify (default: 200)")
    parser.add_argument("--seed", type=int, metavar="N", help="of those calls (default: 1)")
    parser.add_argument(
        "--leakage", action="store_true", help="also run a fixed-against-random t-test on its toggles"
    )
    parser.add_argument("--traces", type=int, metavar="N", help="of that test (default: 100000)")
    parser.add_argument(
        "--no-randomness", action="store_true", help="run that test with every mask 0, which must fail it"
    )
    parser.add_argument(
        "--liberty",
        type=Path,
        action="append",
        metavar="LIB.lib",
        help="also synthesise it; give it for each file",
    )
    add_dont_use(parser)
    options.add_secrets(parser)
    options.add_sizes(parser)
    options.add_model(parser)


def _refuse_options(args: Namespace, names: tuple[str, ...], reason: str) -> None:
    if given := [f"--{name}" for name in names if getattr(args, name)]:
        raise InputError(f"{', '.join(given)} cannot be used here: {reason}")


def _export_system(args: Namespace) -> None:
    from pqdse.api.export_system import export_system
    from pqdse.export.system import SPEC

    _refuse_options(args, _OF_THE_STUDY, "the run's study decides that.")
    _refuse_options(args, _OF_ONE_DESIGN, "that is for one design. `pqdse confirm DIR --rtl` tests a set.")
    if len(args.inputs) > 1 or args.rtl is False:
        raise InputError("--system takes one results folder, and always writes RTL.")
    export_system(args.inputs[0], args.out, workload=args.workload)
    print(args.out / SPEC)


def _tell_leakage(found: Mapping[str, Any]) -> None:
    from pqdse.export.leakage import THRESHOLD

    t = found["leakage_max_t"]
    verdict = "found no leak" if t < THRESHOLD else f"shows a leak, most in cycle {found['leakage_cycle']:,}"
    tell(f"The t-test on {found['leakage_traces']:,} traces {verdict}: t reaches {t:g}, against {THRESHOLD}.")


def main(args: Namespace) -> None:
    from pqdse.api.export import export_pick, export_point
    from pqdse.design.points_file import parse_settings
    from pqdse.results.manifest import MANIFEST

    gc.disable()  # a netlist is many small objects, and all of them live until it is written
    if args.system:
        _export_system(args)
        return
    trial = {
        name: getattr(args, name) for name in ("calls", "seed", "traces") if getattr(args, name) is not None
    }
    common = {
        **trial,
        "settings": parse_settings(args.set),
        "secrets": args.secrets,
        "interface": args.interface or "bus",
        "streams": dict(each.partition("=")[::2] for each in args.streams),
        "rtl": args.rtl,
        "verify": args.verify or bool(trial),
        "liberty": args.liberty,
        "leakage": args.leakage or args.no_randomness or "traces" in trial,
        "randomness": not args.no_randomness,
        "dont_use": args.dont_use,
    }
    first = Path(args.inputs[0])
    if (first / MANIFEST).exists() or args.kernel or args.pick or args.point or args.workload:
        _refuse_options(args, _OF_THE_STUDY, "the run's study decides that.")
        choice = {"kernel": args.kernel, "workload": args.workload, "point": args.point}
        spec = export_pick(first, args.out, pick=args.pick or "balanced", **choice, **common)
    else:
        program = {"top": args.top, "cflags": args.cflags, "args": args.args, "sizes": args.sizes}
        spec = export_point(
            args.inputs, args.out, technology=args.technology, soc=args.soc, **program, **common
        )
    if found := spec["verification"]:
        tell(f"The RTL's outputs match the C's, on main's calls and {found['random_calls']:,} random ones.")
        if found["refused_calls"]:
            tell(f"{found['refused_calls']:,} more broke an assumption, and rightly gave an error status.")
        tell(f"Cycles of a call: {found['rtl_cycles']:,} (model: {found['model_cycles']:,}).")
        if not found["cycles_comparable"]:
            tell("They are not comparable: the RTL has no cache, and moves all other arrays alike.")
        if spec["gmu"]:
            tell(f"Main's calls pass through GMU's interface too, in {spec['gmu']['rtl_cycles']:,} cycles.")
        if spec["gmu"] and spec["gmu"]["meets_clock"] is False:
            tell("That top level misses the clock in OpenSTA. Raise clock_ns.")
        if found["rtl_area_um2"]:
            tell(f"Logic area: {found['rtl_area_um2']:,.0f} µm² (model: {found['model_area_um2']:,.0f} µm²).")
        if found["leakage_max_t"] is not None:
            _tell_leakage(found)
    print(args.out / "spec.json")
