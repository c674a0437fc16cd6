"""The command line. A command is a module here with `arguments(parser)` and `main(args)`.

Only the chosen command's module is imported: start-up time counts in every short `pqdse eval`.
"""

import gc
import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn, cast

from pqdse import __version__
from pqdse.base.errors import InputError, PqdseError, suggest
from pqdse.base.messages import tell

COMMANDS = {
    "advise": "choose the accelerators for your program, within a budget",
    "init": "write a first study for your own C kernel",
    "run": "run or resume a study",
    "status": "show how far a run is",
    "table": "print a run's results as CSV",
    "eval": "simulate given points of one kernel and print them as CSV",
    "profile": "show where software spends its time on the host",
    "export": "write the spec, driver, vectors and RTL of a design",
    "cosim": "run your own program against an exported design's RTL",
    "tech": "make a technology from a Liberty cell library",
    "schema": "print the JSON Schema of a study",
    "confirm": "run the picks again in the real gem5-Aladdin, and show the errors",
    "aladdin": "stand in for the aladdin program, on its own trace and configuration",
    "pick": "print the fastest, balanced and smallest designs",
    "explain": "say what limits a design and which parameter would help most",
    "report": "write the interactive report, or export its figures",
    "publish": "index a run in Elasticsearch and install Kibana dashboards",
    "inspect": "show the loops, arrays and operations that were found in a kernel",
    "tools": "install the compiler ahead of time, or say where it is",
}

# argparse would take a value such as -DN=8 for an option of ours.
_ATTACHED_OPTIONS = ("--cflags", "--args", "--set")


def _overview() -> ArgumentParser:
    listing = "\n".join(f"  {name:<9}{summary}" for name, summary in COMMANDS.items())
    parser = ArgumentParser(
        prog="pqdse",
        usage="pqdse COMMAND ...",
        description=f"Explore accelerators for post-quantum cryptography.\n\ncommands:\n{listing}",
        epilog="`pqdse COMMAND --help` describes a command.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"pqdse {__version__}")
    return parser


def _attach_values(words: list[str]) -> list[str]:
    attached: list[str] = []
    for word in words:
        if attached and attached[-1] in _ATTACHED_OPTIONS:
            attached[-1] += f"={word}"
        elif attached and attached[-1].startswith("--set=") and "=" in word and not word.startswith("-"):
            attached.append(f"--set={word}")  # it takes several settings, but no INPUT that follows them
        else:
            attached.append(word)
    return attached


def _dispatch(words: list[str]) -> None:
    if not words or words[0].startswith("-"):
        overview = _overview()
        overview.parse_args(words)
        overview.exit(2, overview.format_help())
    name = words[0]
    if name not in COMMANDS:
        raise InputError(f"there is no command '{name}'. {suggest(name, COMMANDS)}")
    command = import_module(f"pqdse.cli.{name}")
    parser = ArgumentParser(prog=f"pqdse {name}", description=command.__doc__, allow_abbrev=False)
    command.arguments(parser)
    command.main(parser.parse_args(_attach_values(words[1:])))
    sys.stdout.flush()


def _stop(message: str, status: int) -> NoReturn:
    """Exit at once: a normal exit would wait for threads that are still simulating."""
    tell(message)
    os._exit(status)


def main() -> None:
    gc.set_threshold(100_000)  # by default, importing alone is interrupted hundreds of times
    cast("TextIOWrapper", sys.stdout).reconfigure(encoding="utf-8")  # whatever the locale
    try:
        _dispatch(sys.argv[1:])
        gc.freeze()  # or the exit searches all that is left for cycles, several times
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os._exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        _stop("pqdse: interrupted", 128 + signal.SIGINT)
    except InputError as error:
        _stop(f"pqdse: error: {error}", 2)
    except PqdseError as error:
        _stop(f"pqdse: error: {error}", 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _stop(f"pqdse: error: {place}{error.strerror or error}", 1)
    except UnicodeEncodeError as error:  # Python keeps an argument's stray bytes as surrogates
        _stop(f"pqdse: error: {error.object[:60]!a} is not UTF-8 text. Type it again.", 2)
    except MemoryError:
        _stop("pqdse: error: out of memory. Use fewer --jobs or a smaller input.", 1)
