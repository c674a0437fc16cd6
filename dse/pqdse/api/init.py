"""A first study for the user's own kernel."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from pqdse._engine import Simulator
from pqdse.base.errors import InputError
from pqdse.design.defaults import BACKENDS, DEFAULT_SOC
from pqdse.explore.kernel_defaults import KernelDefaults, possible_schedules
from pqdse.explore.models import open_model
from pqdse.program.kernel import Kernel
from pqdse.program.resolve import Sizes, resolve_kernel
from pqdse.soc.preset import load_soc
from pqdse.technology import default_technology, load_technology

MAX_LANES = 16

_TEMPLATE = """\
# Run it with `pqdse run {file}`. `pqdse schema` lists every key and parameter.
name: {name}
technology: {technology}
soc: {soc}
kernels:
  {name}: {entry}
space:
  schedule: {schedule}
  unroll: {lanes}
  pipelining: [false, true]
{memory}{narrowed}"""
_BANKS = """\
  memory: dma  # banks of its own, which its engine fills and drains
  banks: [1, 2, 4, 8]
  bank_map: [cyclic, xor]
  scratchpad_ports: [1, 2]
"""
_SHARED = """\
  memory: shared  # it works in place, in the host's SRAM
  shared_ports: [1, 2, 4]
  shared_width: [4, 8, 16]
"""
_CACHE = """\
  cache_ports: [1, 2, 4]
  cache_size: [1kB, 2kB, 4kB, 8kB]
  cache_assoc: [1, 2, 4]
"""


def _yaml(value: object) -> str:
    """JSON is YAML too, and quotes whatever needs it."""
    return json.dumps(value, ensure_ascii=False)


def _entry(kernel: Kernel, bundled: bool, folder: Path) -> str:
    if bundled:
        return "{}"
    keys = {
        "sources": [os.path.relpath(source, folder) for source in kernel.sources],
        "top": kernel.top,
        "cflags": list(kernel.cflags),
        "args": list(kernel.args),
        "sizes": dict(kernel.sizes),
        # Flags and arguments may hold paths, which were written for the folder where the user was.
        "directory": os.path.relpath(kernel.directory, folder) if kernel.directory != folder else None,
    }
    return "".join(f"\n    {key}: {_yaml(value)}" for key, value in keys.items() if value)


def init(
    inputs: str | Path | Iterable[str | Path],
    top: str | None = None,
    *,
    cflags: str | Iterable[str] = (),
    args: str | Iterable[str] = (),
    sizes: Sizes = (),
    soc: str = DEFAULT_SOC,
    out: str | Path = "study.yaml",
) -> Path:
    """Trace the kernel, to check it and to find its loops and arrays, and write a study of it."""
    path = Path(out)
    if path.exists():
        raise InputError(f"{path} exists already. Remove it, or name another file with --out.")
    files = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    kernel = resolve_kernel(files, top, cflags, args, sizes=sizes)
    bundled = kernel == resolve_kernel(files[:1]) if str(files[0]) == kernel.name else False
    technology = default_technology(BACKENDS[0], kernel)
    prices = load_technology(technology)
    model = open_model(BACKENDS[0], kernel, prices, soc, schedules=possible_schedules(prices))
    program = model.trace.program
    schedule = KernelDefaults(kernel.name, model, prices, system := load_soc(soc)).schedule
    shares = schedule == "static" and system.offload.memory == "shared"
    memory = _SHARED if shares else _BANKS if kernel.top else _CACHE
    longest = Simulator(model.trace, prices.native_assumptions(), system.native()).longest_trips
    loops = list(zip(program.loops, longest, strict=True))
    most = min(MAX_LANES, max((trips for loop, trips in loops if loop.innermost), default=1))
    by_array = "memory.{}: [shared, dma]" if shares else "banks.{}: [1, 2]"
    narrowed = [
        *(
            f"unroll.{loop.label}: [1, 2]  # line {loop.line}, up to {trips} iterations"
            for loop, trips in loops
        ),
        *(f"{by_array.format(array.name)}  # {array.bytes} bytes" for array in program.arrays),
    ]
    text = _TEMPLATE.format(
        file=path.name,
        name=kernel.name if kernel.name.isidentifier() else _yaml(kernel.name),
        technology=technology,
        soc=soc if soc.isidentifier() or not Path(soc).exists() else _yaml(os.path.relpath(soc, path.parent)),
        schedule=schedule,
        memory=memory,
        entry=_entry(kernel, bundled, path.resolve().parent),
        lanes=sorted({min(1 << power, max(most, 1)) for power in range(MAX_LANES.bit_length())}),
        narrowed="".join(
            f"  # {line}\n" for line in dict.fromkeys(["One loop or array by itself:", *narrowed])
        ),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace(": \n", ":\n"), encoding="utf-8")
    return path
