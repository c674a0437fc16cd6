"""The static program that a host runs: the pinned clang's code, with glibc on x86-64 and else with musl."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from pqdse.base.errors import InputError
from pqdse.host.c_library import c_library, cxx_header_flags, header_folders, linker
from pqdse.host.functions import exposable_statics
from pqdse.host.image import Image, source_name
from pqdse.host.instruction_set import InstructionSet
from pqdse.program.compiler import (
    CXX_SUFFIXES,
    MESSAGE_LINES,
    Compiled,
    compile_sources,
    front_end,
    run_clang,
    source_files,
)
from pqdse.program.flags import own_flags
from pqdse.program.kernel import Kernel, Workload

HOST_FLAGS = ("-O2", "-fno-vectorize", "-fno-slp-vectorize")

RANDOM_SOURCES = ("randombytes", "PQCLEAN_randombytes")
# musl has all of the standard libraries in one archive.
_FOR_THE_LINKER = re.compile(r"(?!-l(c|m|rt|dl|pthread)$)(-[lL].+|-Wl,.+|[^-].*\.[ao])")


def target_flags(isa: InstructionSet | None) -> list[str]:
    """For clang. None is x86-64, its own target."""
    if isa is None:
        return []
    included = [word for folder in header_folders(isa) for word in ("-idirafter", str(folder))]
    return [
        *isa.clang_flags,
        "-nostdlibinc",
        *included,
        *cxx_header_flags(),
        "-fno-pic",
        "-fomit-frame-pointer",
    ]


def host_objects(
    program: Kernel | Workload,
    kernels: Sequence[str],
    folder: Path,
    isa: InstructionSet | None = None,
    visible: Sequence[str] = (),
    variables: Sequence[str] = (),
) -> Compiled:
    """Object files in which the top function, the `kernels` and the `visible` functions stay real calls.

    The first two are made weak, so the optimiser assumes nothing about them and the linker lets another
    definition replace them. A static top is only kept from being inlined, unless it is a kernel too.
    `variables` are static ones that a driver must be able to name.
    """
    names = [name for name in dict.fromkeys([str(program.top), *kernels]) if name.isidentifier()]
    header = folder / "keep.h"
    header.write_text("".join(f"#pragma weak {name}\n" for name in names if name != "main"))
    flags = [*HOST_FLAGS, *target_flags(isa), "-include", str(header)]
    kept = [*names, *filter(str.isidentifier, visible)]
    for name in [*kept, *_cxx_symbols(program, kept, isa)]:
        flags += ["-mllvm", f"-force-remove-attribute={name}:alwaysinline"]
        flags += ["-mllvm", f"-force-attribute={name}:noinline"]
    outputs, inputs = compile_sources(program, flags, folder)
    if variables or any(_has_static(path, kernels) for path in outputs):
        _expose(program, [*kernels, *variables], flags, outputs)
    return Compiled(outputs, [path for path in inputs if path != header])


def _has_static(path: Path, names: Sequence[str]) -> bool:
    mentioned = any(name.encode() in path.read_bytes() for name in names)
    return mentioned and any(each.is_static and each.name in names for each in Image(path).functions)


def _expose(
    program: Kernel | Workload, symbols: Sequence[str], flags: Sequence[str], objects: Sequence[Path]
) -> None:
    """Compiles again each file in which one of them is static, as if that word had been deleted."""
    for source, output, statics in zip(
        source_files(program), objects, exposable_statics(program), strict=True
    ):
        if names := "|".join(map(re.escape, statics.intersection(symbols))):
            options = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]
            static = rf"^(define (?=[^@\n]*@(?:{names})\()|@(?:{names}) = )internal "
            text = re.sub(static, r"\1weak ", front_end(program, source, options, flags), flags=re.M)
            (exposed := output.with_suffix(".ll")).write_text(text)
            run_clang(program, [*flags, *own_flags(program), "-c", exposed, "-o", output])


def _cxx_symbols(program: Kernel | Workload, names: Sequence[str], isa: InstructionSet | None) -> list[str]:
    options = ["-O0", "-S", "-emit-llvm", "-o", "-"]
    sources = [source for source in program.sources if source.suffix in CXX_SUFFIXES]
    text = "".join(front_end(program, source, options, target_flags(isa)) for source in sources)
    return [each for each in re.findall(r"^define [^@]*@(_Z\w+)", text, re.M) if source_name(each) in names]


def link(
    program: Kernel | Workload,
    objects: Iterable[Path],
    executable: Path,
    isa: InstructionSet | None = None,
    flags: Sequence[str] = (),
) -> None:
    if isa is None:
        run_clang(
            program,
            ["-static", "-Wl,--strip-debug", *flags, *objects, *own_flags(program), "-lm", "-o", executable],
        )
        return
    own = [compile_own(program, source, executable.parent, isa) for source in isa.library]
    given = [
        word
        for flag in filter(_FOR_THE_LINKER.fullmatch, [*flags, *own_flags(program)])
        for word in (flag.split(",")[1:] if flag.startswith("-Wl,") else [flag])
    ]
    arguments: list[str | Path] = ["-static", "--strip-debug", *objects, *own, *given, *c_library(isa)]
    result = subprocess.run(
        [*linker(), *arguments, "-o", executable],
        cwd=program.directory,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if missing := sorted(set(re.findall(r"undefined symbol: (\S+)", result.stderr))):
        raise InputError(
            f"'{program.name}' does not link for {isa.name}: nothing defines {', '.join(missing)}. "
            "Add the C file that does to the sources."
        )
    if result.returncode:
        lines = result.stderr.splitlines()[:MESSAGE_LINES]
        raise InputError("\n".join([f"'{program.name}' does not link for {isa.name}:", *lines]))


def link_with_seeds(
    program: Kernel | Workload,
    compiled: Compiled,
    defined: Iterable[str],
    folder: Path,
    isa: InstructionSet | None,
) -> Path | None:
    """The program with a `randombytes` that follows the run's seed, if that is among the `defined` names."""
    function = next((name for name in defined if name in RANDOM_SOURCES), None)
    if function is None:
        return None
    # NIST's length has 64 bits, and PQClean's is a size_t. On Arm they travel in different registers.
    is_long = any(
        re.search(rb"randombytes\s*\([^)]*long\s+long", path.read_bytes())
        for path in compiled.inputs
        if path.is_file()
    )
    defines = [f"-DFUNCTION={function}", f"-DLENGTH={'unsigned long long' if is_long else 'size_t'}"]
    wrapper = compile_own(program, Path(__file__).with_name("seeded_randombytes.c"), folder, isa, defines)
    link(program, [*compiled.outputs, wrapper], folder / "seeded", isa, [f"-Wl,--wrap={function}"])
    return folder / "seeded"


def compile_own(
    program: Kernel | Workload,
    source: Path,
    folder: Path,
    isa: InstructionSet | None,
    flags: Sequence[str] = (),
) -> Path:
    output = folder / f"{source.stem}.o"
    run_clang(program, [*HOST_FLAGS, *target_flags(isa), *flags, "-c", source, "-o", output])
    return output
