"""Where software spends its time on the host, and the most that accelerating each kernel could gain."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from pqdse.base.errors import InputError, suggest
from pqdse.design.defaults import DEFAULT_SOC
from pqdse.host.flame import flame_graph
from pqdse.host.image import is_elf
from pqdse.host.record import Execution, Spread
from pqdse.host.timing import execute, execute_warm
from pqdse.program.catalog import bundled_kernel, bundled_workload, kernel_names, workload_names
from pqdse.program.kernel import Kernel, Workload
from pqdse.program.resolve import existing_files, resolve_kernel, split_words
from pqdse.soc.preset import load_soc

Functions = Mapping[str, tuple[str, ...]]
"""By kernel."""


class Profile(NamedTuple):
    """Figures are for one mean call of the top function."""

    name: str
    host_cycles: int
    instructions: int
    latency_ns: float
    functions: pd.DataFrame  # function, cycles (its own), calls, share, kernel
    amdahl: pd.DataFrame  # kernel, calls, cycles (with its callees), share, speedup_limit
    execution: Execution
    host: str  # the SoC's name
    spread: Spread

    def flame_graph(self) -> str:
        """An SVG image."""
        kernels = self.functions.loc[self.functions["kernel"].notna(), "function"]
        return flame_graph(
            f"{self.name} on {self.host}: {self.host_cycles:,} host cycles", self.execution, set(kernels)
        )


def profile(
    inputs: str | Path | Iterable[str | Path],
    *,
    top: str | None = None,
    cflags: str | Iterable[str] = (),
    args: str | Iterable[str] = (),
    kernels: Iterable[str] = (),
    soc: str | Path = DEFAULT_SOC,
    seeds: int | None = None,
) -> Profile:
    """A bundled workload as it runs, or one warm call of a kernel or of `top` in C files or a bare-metal ELF.

    `kernels` names further functions to keep as real calls and to give Amdahl's limit for. A program that
    draws random bytes is run under `seeds` seeds, by default as many as its spread calls for.
    """
    program = _program([inputs] if isinstance(inputs, str | Path) else list(inputs), top, cflags, args)
    system = load_soc(soc)
    functions = kernel_functions(program, {}) if isinstance(program, Workload) else {}
    functions |= {name: (name,) for name in kernels if name not in every(functions)}
    if isinstance(program, Workload):
        execution = execute(program._replace(seeds=seeds), system, every(functions))
    else:
        execution = execute_warm(program, system, every(functions), seeds)
    return Profile(
        program.name,
        round(execution.cycles_per_call),
        round(execution.instructions / execution.calls),
        execution.cycles_per_call * system.host.cycle_ns,
        function_rows(execution, functions),
        _amdahl_rows(execution, functions),
        execution,
        system.name,
        execution.spread,
    )


def kernel_functions(workload: Workload, kernels: Mapping[str, Kernel]) -> dict[str, tuple[str, ...]]:
    """The functions of each kernel that a workload lists. Those not in `kernels` are bundled ones."""
    functions: dict[str, tuple[str, ...]] = {}
    for name in workload.kernels:
        if not (own := (kernels.get(name) or bundled_kernel(name)).functions):
            raise InputError(
                f"'{workload.name}' cannot call '{name}', an Aladdin trace. Give the kernel's C files."
            )
        if own in functions.values():
            raise InputError(f"'{workload.name}' lists two kernels with the function '{own[0]}'. Keep one.")
        functions[name] = own
    return functions


def every(functions: Functions) -> list[str]:
    return list(dict.fromkeys(function for own in functions.values() for function in own))


def function_rows(execution: Execution, functions: Functions) -> pd.DataFrame:
    """Slowest first. A function that runs only within one kernel bears that kernel's name."""
    kernel_of = {function: kernel for kernel, own in functions.items() for function in own}
    cycles: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    owners: dict[str, set[str | None]] = {}
    for chain, context in execution.stacks():
        cycles[context.function] += context.cycles
        calls[context.function] += context.calls + context.recursive_calls
        innermost = next((kernel_of[each] for each in reversed(chain) if each in kernel_of), None)
        owners.setdefault(context.function, set()).add(innermost)
    rows = [
        (
            function,
            spent / execution.calls,
            calls[function] / execution.calls,
            spent / cycles.total(),
            owners[function].pop() if len(owners[function]) == 1 else None,
        )
        for function, spent in cycles.most_common()
        if calls[function]
    ]
    return pd.DataFrame(rows, columns=["function", "cycles", "calls", "share", "kernel"]).astype(
        {"kernel": "string"}
    )


def _amdahl_rows(execution: Execution, functions: Functions) -> pd.DataFrame:
    total = execution.cycles_per_call
    parts = {kernel: execution.share(function) for kernel, function in functions.items()}
    rows = [(kernel, part.calls, part.cycles) for kernel, part in parts.items()]
    if len(rows) > 1:
        outermost = [execution.share(function, every(functions)) for function in functions.values()]
        rows.append(("all", sum(part.calls for part in outermost), sum(part.cycles for part in outermost)))
    limits = [
        (*row, row[2] / total, total / (total - row[2]) if row[2] < total else math.inf) for row in rows
    ]
    return pd.DataFrame(limits, columns=["kernel", "calls", "cycles", "share", "speedup_limit"])


def _program(
    inputs: list[str | Path], top: str | None, cflags: str | Iterable[str], args: str | Iterable[str]
) -> Kernel | Workload:
    name = str(inputs[0])
    if Path(name).is_file() and is_elf(Path(name)):
        sources, top = existing_files(inputs, Path.cwd()), top or "main"
        return Kernel(top, sources, top, Path.cwd(), split_words(cflags), split_words(args))
    if len(inputs) == 1 and name == Path(name).stem and name not in kernel_names():
        if name not in workload_names():
            known = [*workload_names(), *kernel_names()]
            raise InputError(f"there is no bundled workload or kernel '{name}'. {suggest(name, known)}")
        workload = bundled_workload(name)
        return workload._replace(
            top=top or workload.top,
            cflags=workload.cflags + split_words(cflags),
            args=split_words(args) or workload.args,
        )
    return resolve_kernel(inputs, top or ("main" if Path(name).suffix == ".c" else None), cflags, args)
