"""Every design parameter, declared once. Studies, points files, tables and the schema all read this."""

import re
from typing import NamedTuple

from pqdse.base.errors import InputError, suggest
from pqdse.base.text import parse_switch
from pqdse.design.memory_kinds import MEMORY_KINDS

KB = 1024

Value = int | float | bool | str | None


class Parameter(NamedTuple):
    name: str
    type: type
    default: Value  # None leaves it to the SoC preset, or sets no limit
    help: str
    unit: str = ""
    minimum: int = 0
    maximum: int = 0
    power_of_two: bool = False
    choices: tuple[str, ...] = ()
    scope: str = ""  # "loop" or "array" if NAME.SOMETHING sets it for one of them
    needs_cache: bool = False  # it has no effect unless some array is in the cache

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        if self.type is bool:
            return "true or false"
        if self.choices:
            return f"{', '.join(self.choices[:-1])} or {self.choices[-1]}"
        kind = "a power of two" if self.power_of_two else "a whole number" if self.type is int else "a number"
        return f"{kind} from {self.minimum} to {self.maximum} {self.unit}".rstrip()


# fmt: off
_DECLARED = (
    Parameter("unroll", int, 1, "lanes of every innermost loop", minimum=1, maximum=65536, scope="loop"),
    Parameter("pipelining", bool, False, "global loop pipelining"),
    Parameter("operators", int, None, "large operators of each kind that work in one cycle",
              minimum=1, maximum=65536),
    Parameter("memory", str, "cache", "where the arrays live",
              choices=tuple(MEMORY_KINDS), scope="array"),
    Parameter("cache_ports", int, 4, "cache accesses a cycle", minimum=1, maximum=16, needs_cache=True),
    Parameter("cache_size", int, 2 * KB, "cache capacity",
              unit="bytes", minimum=512, maximum=256 * KB, power_of_two=True, needs_cache=True),
    Parameter("cache_assoc", int, 4, "cache ways",
              minimum=1, maximum=16, power_of_two=True, needs_cache=True),
    Parameter("cache_line", int, 64, "cache line",
              unit="bytes", minimum=16, maximum=256, power_of_two=True, needs_cache=True),
    Parameter("cache_misses_in_flight", int, None, "outstanding misses",
              minimum=1, maximum=256, needs_cache=True),
    Parameter("tlb_entries", int, None, "entries of the accelerator's TLB", minimum=1, maximum=256),
    Parameter("bus_width", int, None, "width of the system bus",
              unit="bytes", minimum=1, maximum=256, power_of_two=True),
    Parameter("banks", int, 1, "partitions of each scratchpad array", minimum=1, maximum=4096, scope="array"),
    Parameter("bank_map", str, "cyclic", "how elements are dealt to banks",
              choices=("cyclic", "block", "xor"), scope="array"),
    Parameter("scratchpad_ports", int, 1, "ports of each bank", minimum=1, maximum=16),
    Parameter("shared_ports", int, 4, "most requests a cycle to the host's SRAM", minimum=1, maximum=8),
    Parameter("shared_width", int, 8, "most that one such request moves",
              unit="bytes", minimum=4, maximum=16, power_of_two=True),
    Parameter("private_bytes", int, 256, "largest array that stays in the block, with memory: shared",
              unit="bytes", minimum=0, maximum=256 * KB**2),
    Parameter("masking", int, 0, "order of protection against side channels", minimum=0, maximum=2),
    Parameter("arithmetic_shares", bool, True, "mask code that is linear modulo q without gadgets"),
    Parameter("clock_ns", float, 10.0, "accelerator period", unit="ns", minimum=1, maximum=100),
    # Ids leave out the default that is declared here. Which one a user gets is up to KernelDefaults.
    Parameter("schedule", str, "dataflow", "Aladdin's run-time schedule, or one that RTL can follow",
              choices=("dataflow", "static")),
    Parameter("fault_detection", str, "none", "how a fault in the block is found, to raise its alarm",
              choices=("none", "duplication", "recomputation")),
    Parameter("zeroisation", str, "auto", "clearing on reset and on command; auto: if there are secrets",
              choices=("auto", "always", "never")),
)
# fmt: on
PARAMETERS = {parameter.name: parameter for parameter in _DECLARED}
# They have no effect unless some array is in the host's SRAM.
SHARED_PARAMETERS = ("shared_ports", "shared_width", "private_bytes")

_BYTES = {"": 1, "b": 1, "bytes": 1, "k": KB, "kb": KB, "kib": KB, "m": KB**2, "mb": KB**2, "mib": KB**2}
_QUANTITY = re.compile(r"\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)\s*([a-z]*)")


def is_parameter(column: str) -> bool:
    return column.partition(".")[0] in PARAMETERS


def parameter_of(name: str) -> Parameter:
    """The declaration behind a name such as `unroll` or `unroll.rounds`."""
    base, dot, target = name.partition(".")
    if base not in PARAMETERS:
        raise InputError(f"there is no parameter '{base}'. {suggest(base, PARAMETERS)}")
    parameter = PARAMETERS[base]
    if dot and not parameter.scope:
        raise InputError(f"'{name}': {base} cannot be set for one loop or array. Write '{base}'.")
    if dot and not target:
        raise InputError(f"'{name}' names no {parameter.scope}. Write '{base}' or '{base}.NAME'.")
    return parameter


def tidy_name(written: str) -> str:
    """' Cache Size' is cache_size. Loops and arrays are C names, so their case stays."""
    base, dot, target = written.partition(".")
    return "_".join(base.lower().replace("-", " ").split()) + dot + target.strip()


def _parse_quantity(text: str, units: dict[str, int]) -> float | None:
    match = _QUANTITY.fullmatch(text.strip().lower())
    return float(match[1]) * units[match[2]] if match and match[2] in units else None


def parse_size(text: str) -> int | None:
    """Bytes in '2048', '2KB', '2 kB' or '2KiB'. None if it is no size."""
    size = _parse_quantity(text, _BYTES)
    return int(size) if size is not None and size.is_integer() else None


def _parse(parameter: Parameter, text: str) -> Value:
    if parameter.type is bool:
        return parse_switch(text)
    if parameter.choices:
        return text.lower() if text.lower() in parameter.choices else None
    number = _parse_quantity(text, _BYTES if parameter.unit == "bytes" else {"": 1, parameter.unit: 1})
    if number is None or not parameter.minimum <= number <= parameter.maximum:
        return None
    if parameter.type is float:
        return number
    if not number.is_integer() or (parameter.power_of_two and int(number).bit_count() != 1):
        return None
    return int(number)


def parse_value(name: str, written: object) -> Value:
    """The value of a parameter, however a person or a spreadsheet wrote it."""
    parameter = parameter_of(name)
    text = str(written).strip()
    value = _parse(parameter, text)
    if value is None:
        hint = " Write numbers with a decimal point and no thousands separator." if "," in text else ""
        raise InputError(f"{name} cannot be {text[:40]!r}: it is {parameter.allowed}.{hint}")
    return value
