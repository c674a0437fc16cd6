"""Where in the banks of a microcontroller's SRAM a workload's calls have their arrays."""

from collections import Counter

from pqdse._engine import NONE, ArrayKind, Function, Program, SramDesign, Trace
from pqdse.design.model import COLD, Start
from pqdse.host.abi import COUNTS
from pqdse.host.instruction_set import InstructionSet
from pqdse.host.isa import MICROCONTROLLERS
from pqdse.host.record import Call, OffloadSample
from pqdse.soc.preset import Soc

# Each costs one more simulation of every point that shares the SRAM. They stand for the rarer ones too.
_MAX_PLACEMENTS = 6
# With so many operations for each byte of the caller's, a conflict on every word would hardly show.
_OPERATIONS_PER_BYTE = 200


def _registers(top: Function, isa: InstructionSet) -> dict[int, int]:
    """By position: each parameter that travels in a register, and in which of the ISA's."""
    found, register = {}, 0
    for position, each in enumerate(() if top.passes_structs else top.parameters):
        is_pair = each.width > 32 and "*" not in each.c_type and each.c_type.split()[-1] not in COUNTS
        register += is_pair and isa.aligns_pairs and register % 2
        if register < len(isa.parameter_registers) and not each.expression:
            found[position] = register
        register += 1 + is_pair
    return found


def _start(program: Program, addresses: dict[int, int], row_bytes: int) -> Start:
    """`addresses` are those of the arrays' first bytes. Only the workspace ties them to a row."""
    has_locals = any(array.kind == ArrayKind.Local for array in program.arrays)
    first = 0 if has_locals else next(iter(addresses.values()), 0)
    origin = first - first % SramDesign.WORD_BYTES
    skews = (
        (program.arrays[array].name, (address - origin) % row_bytes) for array, address in addresses.items()
    )
    return Start(skews=tuple((name, skew) for name, skew in skews if skew))


def common_placements(trace: Trace, sample: OffloadSample, soc: Soc) -> dict[Start, float]:
    """Each with its share of the calls. An array whose address is not known starts a row."""
    program = trace.program
    windows = [each for each in program.windows if each.offset != NONE]
    callers_bytes = len(trace.invocations) * sum(each.bytes for each in windows)
    if not sample.calls or trace.operations > _OPERATIONS_PER_BYTE * callers_bytes:
        return {COLD: 1.0}
    registers = _registers(program.functions[0], MICROCONTROLLERS[soc.host.core.kind])

    def addresses(call: Call) -> dict[int, int]:
        found = {}
        for each in windows:
            is_passed = each.parameter in registers
            pointer = (
                call.arguments[registers[each.parameter]] if is_passed else sample.variables.get(each.symbol)
            )
            if pointer is not None:
                found[each.array] = pointer - each.before - each.offset
        return found

    counts: Counter[Start] = Counter()
    for call in sample.calls:
        counts[_start(program, addresses(call), soc.offload.sram_banks * SramDesign.WORD_BYTES)] += call.times
    kept = dict(counts.most_common(_MAX_PLACEMENTS))
    return {start: count / sum(kept.values()) for start, count in kept.items()}
