"""Linking a program with a kernel's driver, which takes the place of the kernel's own code."""

import ctypes
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pqdse.base.errors import InputError
from pqdse.export.cosim.ir import Module, symbols_in
from pqdse.export.cosim.simulator import NATIVE
from pqdse.export.hardware import Json
from pqdse.logic import tools
from pqdse.program import compiler
from pqdse.program.flags import own_flags
from pqdse.program.kernel import Kernel
from pqdse.program.substitution import substituted

PREFIX = "pqdse_"  # of all that the driver and our other C files define
HARDWARE = "pqdse_hardware"  # native/port.h gives the driver's function this name
_BITCODE = ("-emit-llvm", "-Xclang", "-disable-llvm-passes", "-gline-tables-only")
ABI_FLAGS = ("-funsigned-char", "-fsigned-char", "-fshort-enums")


class Linked(NamedTuple):
    module: Module
    kernels: list[str]  # the program's own declarations and definitions of the kernel's function
    bound: list[str]  # the program's globals and functions that the driver names


def bitcode_of(program: Kernel, flags: Sequence[str], folder: Path) -> list[Path]:
    """Unoptimised, with `flags` after the user's."""
    flagged = program._replace(cflags=(*program.cflags, *flags, *_BITCODE))
    outputs = compiler.compile_sources(flagged, ["-O1"], folder).outputs
    if not program.hardware:
        return outputs
    (folder / "hardware").mkdir()
    own = bitcode_of(program.hardware, flags, folder / "hardware")
    return [substituted(outputs, own, str(program.top), folder)]


def link(program: Kernel, bitcode: Sequence[Path], spec: Json, driver: Path, handoff: Path) -> Linked:
    """`driver` is the hand-off's C file, or one that includes it. It may name the program's statics."""
    folder, function = bitcode[0].parent, spec["function"]
    doors = {entry: f"{PREFIX}entry_{entry}" for entry in spec.get("entries", ())}
    flags = ["-O1", "-fno-builtin", "-fno-discard-value-names", *_BITCODE[:3], f"-I{handoff}", f"-I{NATIVE}"]
    flags += ["-include", "port.h", *filter(ABI_FLAGS.count, own_flags(program))]
    flags += [f"-D{entry}={door}" for entry, door in doors.items()]
    compiler.run_clang(program, [*flags, "-c", driver, "-o", folder / "driver.bc"])
    linker = compiler.llvm() / "bin" / "llvm-link"
    done = tools.run(linker, [*map(str, bitcode), "driver.bc", "-S", "-o", "linked.ll"], folder)
    if done.returncode:
        twice = re.search(r"named '(.*)': symbol multiply defined", done.stdout)
        cause = f"two sources define '{twice[1]}'. Leave one of them out." if twice else done.stdout
        raise InputError(f"'{program.name}' does not link: {cause}")
    module = Module((folder / "linked.ll").read_text())
    kernels = _kernels(module, function)
    if kernels == ["main"]:  # the start-up code calls it, so it needs a caller that we can redirect
        kernels = ["main.software"]
        module.entities["main.software"] = module.entities["main"].replace("@main(", "@main.software(", 1)
        module.entities["main"] = "@main = alias i32 (), ptr @main.software\n"
    _lead_to_doors(module, kernels, doors)
    bound = _bind_statics(module, kernels)
    _hide_library_names(module)
    return Linked(module, kernels, bound)


def _hide_library_names(module: Module) -> None:
    """The simulator needs the C library's `read` or `time`, though the program may have its own."""
    library = ctypes.CDLL("libc.so.6")
    clashing = [each for each in module.entities if module.is_defined(each) and hasattr(library, each)]
    module.edit(clashing, partial(re.compile(r"\A(define|@\w+ =) (common )?dso_local ").sub, r"\1 internal "))


def _lead_to_doors(module: Module, kernels: list[str], doors: dict[str, str]) -> None:
    """The program's calls of a joint kernel's entries go through the driver, and the kernel's own do not."""
    symbols = {entry: list(filter(module.is_function, module.named(entry))) for entry in doors}
    for entry, named in symbols.items():
        if defined := next(filter(module.is_defined, named), None):  # it may be another file's static
            module.redirect({entry: defined}, kernels)
    own = module.reachable(kernels) if doors else ()
    targets = {symbol: doors[entry] for entry, named in symbols.items() for symbol in named}
    module.redirect(targets, [each for each in module.entities if doors and each not in own])


def _kernels(module: Module, function: Json) -> list[str]:
    """Files may have static functions of their own under the kernel's name, or overloads of it."""
    named = [each for each in module.named(function["name"]) if module.is_function(each)]
    source = Path(function["source"].rpartition(":")[0]).name

    def is_beside_kernel(symbol: str) -> bool:
        places = module.places(module.entities[symbol].partition("\n")[0])
        return any(Path(file).name == source for file, _ in places)

    same = [each for each in named if re.sub(r"\.\d+$", "", each) == function["symbol"]] or named
    kernels = [each for each in same if not module.is_static(each) or is_beside_kernel(each)] or same
    wanted = module.signature(HARDWARE)
    for symbol in kernels:
        if (found := module.signature(symbol)) not in (wanted, [wanted[0], "..."]):
            raise InputError(
                f"the program's '{function['name']}' is {_spelt(found)}, but the hand-off's is "
                f"{_spelt(wanted)}. Declare it as: {function['prototype']}"
            )
    return kernels


def _spelt(signature: list[str]) -> str:
    return f"{signature[0]} ({', '.join(signature[1:])})"


def _bind_statics(module: Module, kernels: list[str]) -> list[str]:
    """The driver declares what the kernel shares with the program, and C would hide a static from it."""
    ours = [each for each in module.entities if each.startswith(PREFIX)]
    near = module.reachable(kernels)
    targets = {}
    for wanted in dict.fromkeys(symbols_in("".join(module.entities[each] for each in ours))):
        if wanted.startswith((PREFIX, "llvm.")):
            continue
        found = (
            [wanted] if module.is_defined(wanted) else list(filter(module.is_defined, module.named(wanted)))
        )
        found = [each for each in found if each in near] or found
        if len(found) > 1:
            raise InputError(f"the kernel uses '{wanted}', which several sources define. Rename the others.")
        if found:
            targets[wanted] = found[0]
    module.redirect(targets, ours)
    return list(targets.values())
