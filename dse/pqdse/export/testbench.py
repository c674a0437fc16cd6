"""The model of a block's system, and the test bench that replays the golden vectors through it."""

from collections.abc import Mapping

from pqdse._engine import NONE
from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.block.registers import Register
from pqdse.export import rtl_ports
from pqdse.export.protection import units
from pqdse.export.rtl_files import cache_ports, ports, render
from pqdse.export.vectors import Vectors

PAGE_BYTES = 4096
# Below the arrays, and across a high power of two too.
_AREAS = {"workspace": (1 << 30) - 256, "statics": (1 << 29) - 256}


def system_files(delivery: Delivery) -> dict[str, str]:
    """By their path in the export, in the order in which they compile."""
    block = delivery.block
    values = {
        "outer": ports(delivery),
        "memory_ports": [port.reversed() for port in rtl_ports.memory_ports(block, cache_ports(delivery))],
        "unit": f"accelerator.{units(block)[0]}",
        "register_address_bits": rtl_ports.register_address_bits(block),
    }
    return {
        f"testbench/{delivery.name}_{part}.sv": render(delivery, f"testbench/{part}.sv", **values)
        for part in ("memory", "system")
    }


def _shares(delivery: Delivery, array: int) -> list[int]:
    """Empty unless it is masked."""
    scheme = delivery.design.analysis.masked
    return scheme.arrays[array] if scheme else []


def _addresses(delivery: Delivery, vectors: Vectors) -> Mapping[int, int]:
    """Whole pages apart, and just below a high power of two, so that a dropped carry or bit shows."""
    addresses, end = {}, (3 << delivery.block.address_bits - 2) - PAGE_BYTES
    for array in (share for own in vectors.inputs for share in _shares(delivery, own) or [own]):
        memory = delivery.design.shape.memories[array]
        addresses[array] = end
        end += (memory.words * memory.word_bytes // PAGE_BYTES + 2) * PAGE_BYTES
    return addresses


def _setting(delivery: Delivery, vectors: Vectors, register: Register) -> str:
    """Each array lies in one piece, so the first window of one that is shared serves it all."""
    given = vectors.arguments
    argument = f"{given.symbol}[call*{given.words}+{register.parameter}]" if given else "0"
    if (scheme := delivery.design.analysis.masked) and register.parameter == scheme.seed:
        return "0"
    if register.role == "argument" and register.share is not None:
        return f"masks[{register.share}]" if register.share else f"{argument} ^ masks[0]"
    if register.role in _AREAS:
        return f"64'h{_AREAS[register.role]:x}"
    if register.array is None:
        return argument
    memory = delivery.design.shape.memories[register.array]
    if register.role == "base":
        return f"{memory.symbol}_at"
    first = next(each.window for each in delivery.block.registers if each.array == register.array)
    if register.window != first or register.role == "first":
        return "0"
    if register.role == "limit":
        return str(memory.words * memory.word_bytes)
    leader = next(each for each in delivery.block.windows if each.number == first)
    return argument if leader.parameter != NONE else str(leader.origin * memory.word_bytes)


def testbench_files(delivery: Delivery, vectors: Vectors, model_cycles: int) -> dict[str, str]:
    block, addresses, memories = delivery.block, _addresses(delivery, vectors), delivery.design.shape.memories
    arrays = [
        {
            "symbol": memories[array].symbol,
            "word_bytes": memories[array].word_bytes,
            "shares": [memories[share].symbol for share in _shares(delivery, array)],
            "given": given,
            "wanted": vectors.outputs.get(array),
        }
        for array, given in vectors.inputs.items()
    ]
    moved_words = sum(each.memory.words * delivery.timing.dram_cycles for each in block.moved)
    text = render(
        delivery,
        "testbench/tb.sv",
        calls=vectors.calls,
        cycle_limit=20 * (model_cycles + moved_words) + 1000,
        files=vectors.files,
        arrays=arrays,
        places=[(memories[array], address) for array, address in addresses.items()],
        scheme=delivery.design.analysis.masked,
        seed_words=delivery.design.core.seed_words,
        settings=[(register, _setting(delivery, vectors, register)) for register in block.settings],
        result=vectors.result,
        statics=vectors.statics,
        areas=_AREAS,
        offsets={register.role: register.offset for register in block.registers if not register.share},
    )
    return {**system_files(delivery), f"testbench/{delivery.name}_tb.sv": text}
