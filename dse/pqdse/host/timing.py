"""A program's time on the host. It is kept until a source, an input or the model changes."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from pqdse.base.cache import WARNING, cached
from pqdse.base.errors import InputError
from pqdse.base.fingerprint import HOST_TIMES, code_digest
from pqdse.host.bench import Bench
from pqdse.host.build import host_objects, link, link_with_seeds
from pqdse.host.image import Image
from pqdse.host.isa import MICROCONTROLLERS
from pqdse.host.isa.x86 import bench as x86
from pqdse.host.microcontroller import MicrocontrollerBench, bare_metal_image, elf_of
from pqdse.host.record import Execution
from pqdse.program.compiler import LLVM_VERSION
from pqdse.program.kernel import MAX_SEEDS, Kernel, Workload
from pqdse.soc.preset import Soc

# A program whose first runs execute the same instructions does not depend on its seed.
_SEEDS_TO_COMPARE = 3
# BLISS signs at the first attempt five times in six, so a few runs that agree say nothing of the tail.
_FEWEST_SEEDS, _MOST_SEEDS = 32, 256
_WANTED_ERROR = 0.02


def execute(program: Kernel | Workload, soc: Soc, kernels: Sequence[str] = ()) -> Execution:
    """Every call of the top function as the program makes it. `kernels` are functions to try offloading."""
    return _cached(program, soc, kernels, program.seeds if isinstance(program, Workload) else 1, warm=False)


def execute_warm(
    program: Kernel | Workload, soc: Soc, kernels: Sequence[str] = (), seeds: int | None = None
) -> Execution:
    """Calls of the top function with the caches and the predictor warm. `kernels` stay real calls."""
    return _cached(program, soc, kernels, seeds, warm=True)


def survey(workload: Workload, soc: Soc, visible: Sequence[str]) -> Execution:
    """One run in which these functions stay calls, so that each has its own time."""
    return _cached(workload, soc, (), 1, warm=False, visible=visible)


def _cached(
    program: Kernel | Workload,
    soc: Soc,
    kernels: Sequence[str],
    seeds: int | None,
    warm: bool,
    visible: Sequence[str] = (),
) -> Execution:
    top, isa = program.top, MICROCONTROLLERS.get(soc.host.core.kind)
    if top is None:
        raise InputError(
            f"'{program.name}' is an Aladdin trace, which the host cannot run. Give its C files."
        )
    if seeds is not None and not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"the number of seeds must be from 1 to {MAX_SEEDS:,}, not {seeds}.")
    open_bench = partial(
        MicrocontrollerBench if isa else x86.X86Bench, program, top, soc=soc, kernels=kernels
    )

    def build(output: Path, scratch: Path) -> list[Path]:
        seeded = None
        if elf := elf_of(program):
            image, inputs = bare_metal_image(elf, soc), [elf]
        else:
            compiled = host_objects(program, kernels, scratch, isa, visible)
            link(program, compiled.outputs, scratch / "program", isa)
            image, inputs = Image(scratch / "program"), compiled.inputs
            defined = (each.name for each in image.functions if not each.is_static)
            seeded = link_with_seeds(program, compiled, defined, scratch, isa) if seeds != 1 else None
        bench = open_bench(image)
        execution = bench.warm(0) if warm else bench.as_called(0)
        warnings = bench.warnings
        others = open_bench(Image(seeded)) if seeded else bench
        if seeded or bench.used_seed:
            execution = _over_seeds(execution, others, others.warm if warm else others.as_called, seeds)
        if seeds and execution.seeds < seeds:
            warnings.append(
                f"'{program.name}' ran under {execution.seeds} of {seeds} seeds. A seed reaches a "
                "program through randombytes, getrandom, /dev/urandom or the clock."
            )
        output.write_text(json.dumps(execution))
        if warnings:
            (scratch / WARNING).write_text("\n".join(warnings))
        return inputs + bench.files_read + others.files_read

    timing = soc.host._replace(power_mw=0, waiting_power_mw=0, mapping_cycles=0, area_um2=0)
    source = [program.sources, program.directory, program.cflags, program.args, top, kernels, seeds, visible]
    model = [timing, soc.memory, soc.defaults, x86.EXACT_INSTRUCTIONS, LLVM_VERSION, code_digest(*HOST_TIMES)]
    return Execution.from_json(json.loads(cached("host", [warm, source, model], build).read_bytes()))


def _over_seeds(
    first: Execution, bench: Bench, run: Callable[[int], Execution], seeds: int | None
) -> Execution:
    """Unless their number is given, until the mean is well known or the bench has run long enough."""
    pooled, works = first, set()
    # A program that checks known answers may give up under another seed. Its own seed did work.
    with suppress(InputError):
        for seed in range(1, seeds or _MOST_SEEDS):
            other = run(seed).without("__wrap_")  # which gives the seed to randombytes
            if not bench.used_seed:
                break
            pooled = pooled.pooled(other)
            works.add(other.instructions)
            if seeds:
                continue
            if seed == _SEEDS_TO_COMPARE and len(works) == 1:
                return first._replace(seeds=pooled.seeds)
            spread = pooled.spread
            is_known = spread.calls >= _FEWEST_SEEDS and spread.error <= _WANTED_ERROR * spread.mean
            if is_known or bench.executed > bench.instructions_for_seeds:
                break
    return pooled
