"""From a point's parameters to the engine's description of the hardware."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from pqdse import _engine
from pqdse._engine import ArrayKind, BankMap, Residence, Storage
from pqdse.base.errors import InputError, suggest
from pqdse.design.memory_kinds import MEMORY_KINDS
from pqdse.design.model import Start
from pqdse.design.parameters import PARAMETERS, parameter_of
from pqdse.design.point import Point, has_cache, shares_sram
from pqdse.soc.preset import Soc
from pqdse.technology import Technology

_STORAGE = {name: Storage[kind.storage] for name, kind in MEMORY_KINDS.items()}
_RESIDENCES = {"host": Residence.HostCache, "dram": Residence.Dram, "accelerator": Residence.Accelerator}
_BANK_MAPS = {"cyclic": BankMap.Cyclic, "block": BankMap.Block, "xor": BankMap.Xor}
_DATAPATH_ONLY = ("unroll", "pipelining", "operators", "masking", "arithmetic_shares", "clock_ns", "schedule")
_PLAIN = len(PARAMETERS)  # a longer point narrows some to a loop or an array
_datapath_values = itemgetter(*_DATAPATH_ONLY, "memory")
_memory_values = itemgetter(*(name for name in PARAMETERS if name not in _DATAPATH_ONLY))


def _narrowed(point: Point) -> tuple[Any, ...]:
    return tuple(item for item in point.items() if "." in item[0])


def datapath_settings(point: Point) -> tuple[Any, ...]:
    return _datapath_values(point), len(point) > _PLAIN and _narrowed(point)


def memory_settings(point: Point) -> tuple[Any, ...]:
    return _memory_values(point), len(point) > _PLAIN and _narrowed(point)


def check_targets(kernel: str, program: _engine.Program, point: Point) -> None:
    """Refuse unroll.X and its like unless the kernel has a loop or array X."""
    if len(point) == _PLAIN:
        return
    names = {
        "loop": [loop.label for loop in program.loops],
        "array": [array.name for array in program.arrays],
    }
    for name, _ in _narrowed(point):
        scope, target = parameter_of(name).scope, name.partition(".")[2]
        if target not in names[scope]:
            raise InputError(f"{name}: {kernel} has no {scope} '{target}'. {suggest(target, names[scope])}")


def loop_factors(loops: Sequence[_engine.Loop], point: Mapping[str, Any]) -> tuple[int, ...]:
    return tuple(
        point.get(f"unroll.{loop.label}") or (point["unroll"] if loop.innermost else 1) for loop in loops
    )


def _memory_of(array: _engine.Array, point: Mapping[str, Any]) -> str:
    own = point.get(f"memory.{array.name}")
    memory: str = own or point["memory"]
    if memory == "shared" and (array.internal or array.kind in (ArrayKind.Local, ArrayKind.Constant)):
        return memory if own or array.bytes > point["private_bytes"] else "scratchpad"
    return "scratchpad" if array.kind == ArrayKind.Local else memory


def array_memories(arrays: Sequence[_engine.Array], point: Mapping[str, Any]) -> tuple[str, ...]:
    """The host never sees a local array, so that is a private scratchpad unless it is put in the SRAM."""
    return tuple(_memory_of(array, point) for array in arrays)


def native_storage(memories: Sequence[str]) -> list[Storage]:
    return [_STORAGE[memory] for memory in memories]


def priced_datapath(
    program: _engine.Program, technology: Technology, clock_ns: float
) -> _engine.DatapathDesign:
    """A datapath with its clock and prices; its loops and storage are still to be set."""
    design = _engine.DatapathDesign()
    design.clock_ns = clock_ns
    design.prices = technology.operators.prices(program, clock_ns)
    design.register_bit = technology.operators.register_bit(clock_ns)
    if "free_index_arithmetic" in technology.assumptions:
        design.reduced_product = technology.operators.reduced_product(clock_ns)
    return design


def array_banks(array: _engine.Array, point: Mapping[str, Any]) -> int:
    return int(point.get(f"banks.{array.name}") or point["banks"])


def _scratchpad(array: _engine.Array, point: Mapping[str, Any]) -> _engine.ScratchpadShape:
    banks = array_banks(array, point)
    bank_map = point.get(f"bank_map.{array.name}") or point["bank_map"]
    if bank_map == "xor" and banks.bit_count() != 1:
        raise InputError(f"bank_map xor needs a power of two of banks, not {banks}. Change one of the two.")
    return _engine.ScratchpadShape(array.bytes, max(array.word_bytes, 1), banks, _BANK_MAPS[bank_map])


def _sram(point: Mapping[str, Any], soc: Soc) -> _engine.SramDesign:
    width, banks = point["shared_width"], soc.offload.sram_banks
    if has_cache(point):
        raise InputError("a design cannot have both a cache and ports to the host's SRAM. Use one, and dma.")
    if width > (widest := banks * _engine.SramDesign.WORD_BYTES // 2):
        raise InputError(
            f"a port of {width} bytes is over half a row of the {banks} banks of '{soc.name}'. "
            f"Lower shared_width to {widest}, or raise the SoC's sram_banks."
        )
    return _engine.SramDesign(point["shared_ports"], width, banks, soc.offload.address_bits)


def memory_design(
    arrays: Sequence[_engine.Array], point: Mapping[str, Any], soc: Soc
) -> _engine.MemoryDesign:
    design = _engine.MemoryDesign()
    for name in ("cache_ports", "cache_size", "cache_assoc", "cache_line", "scratchpad_ports"):
        setattr(design, name, point[name])
    design.misses_in_flight = point["cache_misses_in_flight"] or soc.defaults.cache_misses_in_flight
    design.tlb_entries = point["tlb_entries"] or soc.defaults.tlb_entries
    design.bus_width = point["bus_width"] or soc.defaults.bus_width
    design.cache_lookahead = soc.offload.cache_lookahead
    if shares_sram(point):
        design.sram = _sram(point, soc)
    design.scratchpads = [_scratchpad(array, point) for array in arrays]
    return design


def start_state(trace: _engine.Trace, start: Start) -> _engine.StartState:
    given = {name: _RESIDENCES[place] for name, place in start.arrays}
    usual = zip(trace.program.arrays, _engine.cold_start(trace).arrays, strict=True)
    state = _engine.StartState([given.get(array.name, place) for array, place in usual], start.tlb_warm)
    skews = dict(start.skews)
    state.skews = [skews.get(array.name, 0) for array in trace.program.arrays]
    return state
