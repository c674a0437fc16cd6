"""The pinned clang, and the one way to compile a user's C program."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pqdse.base.cache import cached, variable
from pqdse.base.errors import InputError
from pqdse.base.fingerprint import code_digest
from pqdse.base.installer import install
from pqdse.program.flags import SEARCH_VARIABLES, flag_inputs, own_flags, shadows
from pqdse.program.kernel import Kernel, Workload

LLVM_VERSION = "21.1.8"
# Unpinned, the sysroot would need glibc 2.34.
LLVM_SPECS = (f"clangxx={LLVM_VERSION}", f"llvmdev={LLVM_VERSION}", "sysroot_linux-64=2.28")
MESSAGE_LINES = 12
# Flags from a project's own build that would put code of the compiler's into the kernel.
_OVERRIDES = ("-fno-lto", "-fno-sanitize=all", "-fno-openmp", "-U_FORTIFY_SOURCE")
# What compilers took until lately, and much benchmark code still has.
_OLD_C = (
    *("-fcommon", "-Wno-implicit-int", "-Wno-int-conversion", "-Wno-return-mismatch", "-Wno-register"),
    *("-Wno-incompatible-function-pointer-types", "-Wno-c++11-narrowing"),
)
CXX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")
_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inc")


class Compiled(NamedTuple):
    outputs: list[Path]  # one per source
    inputs: list[Path]  # what they depend on, some of it by being absent


def llvm() -> Path:
    return install("llvm", LLVM_SPECS)


def clang() -> Path:
    return llvm() / "bin" / "clang"


def run_clang(program: Kernel | Workload, arguments: Sequence[str | Path]) -> str:
    """Compile or link in the program's directory, and return the output. A failure is the user's error."""
    if not program.directory.is_dir():
        raise InputError(f"the directory of '{program.name}' does not exist: {program.directory}")
    command = [clang(), "-fno-color-diagnostics", "-ferror-limit=3", "-w", *arguments, *_OVERRIDES]
    if any(source.suffix in CXX_SUFFIXES for source in program.sources):
        command.append("-l:libstdc++.a")
    result = subprocess.run(
        command, cwd=program.directory, capture_output=True, text=True, errors="replace", check=False
    )
    if not result.returncode:
        return result.stdout
    if missing := sorted(set(re.findall(r"undefined reference to `([^']+)'", result.stderr))):
        raise InputError(
            f"'{program.name}' does not link: nothing defines {', '.join(missing)}. "
            "Add the C file that does to the sources."
        )
    lines = [line for line in result.stderr.splitlines() if not re.match(r"\d+ errors? generated", line)]
    raise InputError(f"'{program.name}' does not compile:\n" + "\n".join(lines[:MESSAGE_LINES]))


def source_files(program: Kernel | Workload) -> list[Path]:
    """Without headers, as from `*.[ch]`: those count where a source includes them."""
    for source in program.sources:
        if not (program.directory / source).is_file():
            raise InputError(f"'{program.name}' names a source file that does not exist: {source}")
        if source.suffix not in (".c", *CXX_SUFFIXES, *_HEADER_SUFFIXES):
            raise InputError(
                f"{source} is not a C or C++ source. The sources of '{program.name}' must end in .c or .cpp."
            )
    if not (sources := [each for each in program.sources if each.suffix not in _HEADER_SUFFIXES]):
        raise InputError(f"'{program.name}' has no .c file. Add the one that has its main.")
    return sources


def front_end(
    program: Kernel | Workload, source: Path, options: Sequence[str | Path], defaults: Sequence[str] = ()
) -> str:
    """Run clang on one source, with `defaults`, the user's flags and then `options`."""
    is_cxx = source.suffix in CXX_SUFFIXES
    flags = [each for each in own_flags(program) if not each.startswith("-std=") or ("++" in each) == is_cxx]
    arguments = [*_OLD_C, *defaults, *flags, *options, source]
    try:
        return run_clang(program, arguments)
    except InputError as error:
        if "implicit function declarations" not in str(error):
            raise
    # As in gcc, an undeclared malloc or sqrt must get its true type, which only the builtin has.
    return run_clang(program, [*arguments, "-Wno-implicit-function-declaration", "-fbuiltin"])


def compile_sources(program: Kernel | Workload, flags: Sequence[str], folder: Path) -> Compiled:
    """Compile each source on its own into `folder`, with `flags` and then the user's."""
    outputs, read = [], dict[str, None]()
    for number, source in enumerate(source_files(program)):
        output, rule = folder / f"{number}.o", folder / f"{number}.d"
        front_end(program, source, ["-MD", "-MT", "object", "-MF", rule, "-c", "-o", output], flags)
        outputs.append(output)
        read |= dict.fromkeys(_prerequisites(rule))
    pinned = (str(llvm().parent), str(llvm().resolve().parent))
    own = [program.directory.absolute() / name for name in read if not name.startswith(pinned)]
    lasting = [path for path in own if not path.is_relative_to(folder)]
    unseen = shadows(program, lasting, [name for name in read if name.startswith(pinned)])
    return Compiled(outputs, [*own, *unseen, *flag_inputs(program), *map(variable, SEARCH_VARIABLES)])


def compile_once(program: Kernel | Workload, flags: Sequence[str], folder: Path) -> Compiled:
    """As `compile_sources`, from the cache: many kernels may be made from one program."""
    outputs, inputs = [], dict[Path, None]()
    for number, source in enumerate(source_files(program)):

        def build(product: Path, scratch: Path, source: Path = source) -> list[Path]:
            (output,), read = compile_sources(program._replace(sources=(source,)), flags, scratch)
            product.write_bytes(json.dumps(list(map(str, read))).encode() + b"\n" + output.read_bytes())
            return read

        key = [program.directory.absolute(), source, program.cflags, flags, code_digest("base", "program")]
        listing, _, content = cached("objects", key, build).read_bytes().partition(b"\n")
        outputs.append(folder / f"{number}.o")
        outputs[-1].write_bytes(content)
        inputs |= dict.fromkeys(map(Path, json.loads(listing)))
    return Compiled(outputs, list(inputs))


def _prerequisites(rule: Path) -> list[str]:
    """The file names in a make rule, where a backslash escapes a space or a hash."""
    text = os.fsdecode(rule.read_bytes()).removeprefix("object:").replace("\\\n", " ")
    names = re.findall(r"(?:\\[ #]|\S)+", text)
    return [re.sub(r"\\([ #])", r"\1", name).replace("$$", "$") for name in names]
