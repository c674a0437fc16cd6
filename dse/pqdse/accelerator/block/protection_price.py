"""The gates of zeroisation and fault detection, counted from their modules in export/templates/rtl."""

from collections.abc import Iterator

from pqdse._engine import CLOCK_MARGIN, MOVER_LINE_BYTES, Memory, address_bits
from pqdse.accelerator.block.plan import Block
from pqdse.accelerator.block.price import BlockPrice, BlockPricer, Elements, added
from pqdse.accelerator.block.registers import WORD_BITS
from pqdse.accelerator.block.sram import WORD_BYTES, row_bits
from pqdse.accelerator.pricing import LogicBill, MemoryBill
from pqdse.base.errors import InputError
from pqdse.logic.gates import Gates

# x^32 + x^7 + x^6 + x^2 + 1 is primitive, and its few low taps make a whole word a cycle small and shallow.
SIGNATURE_BITS = 32
SIGNATURE_TAPS = (7, 6, 2, 0)
_CACHE_REQUEST_BITS = 52  # valid, write, size and address
_STATUS_ERRORS = 3


def _cleared_flops(bits: int) -> Elements:
    return ((name, 8, bits) for name in ("register", "mux", "and"))


def _macros(block: Block) -> Iterator[Memory]:
    yield from (each.memory for each in block.moved if not each.in_flops)
    yield from (memory for array, memory in block.private if not block.in_flops(array, memory))


def sweep_rows(block: Block) -> int:
    """Zeroisation writes one row of every RAM a cycle."""
    return max((memory.rows for memory in _macros(block) if not memory.constant), default=1)


def _zeroiser(block: Block) -> Elements:
    row = max(address_bits(sweep_rows(block)), 1)
    yield from _cleared_flops(row)
    yield "increment", row, row
    yield from _cleared_flops(6 + 2 * (block.bus == "axi"))
    yield "and", 8, 24 + row + block.result_bits
    for memory in _macros(block):
        address = address_bits(memory.rows)
        yield "and", 8, memory.banks * memory.ports * (address + 2)
        if not memory.constant:
            yield "and", 8, memory.banks * (memory.width + 2 * address)


def _cleared_mover(block: Block) -> Elements:
    """Its registers that have no reset otherwise."""
    beat = address_bits(MOVER_LINE_BYTES // block.beat_bytes)
    reads, writes = any(each.fetches for each in block.moved), any(each.stored for each in block.moved)
    held = (reads + writes) * (block.line_bits + 2 * beat) + (block.bus == "obi") * block.address_bits
    arriving = 8 * block.beat_bytes + WORD_BITS * (block.beat_bytes > block.bus_bytes)
    yield "and", 8, held + reads * arriving + sum(address_bits(each.memory.words) for each in block.moved)


def _write_channels(block: Block) -> list[int]:
    """The bits of each that say what is written where."""
    if not any(each.stored for each in block.moved):
        return []
    address, data = block.address_bits - address_bits(block.bus_bytes), 9 * block.bus_bytes
    return (
        [address + address_bits(MOVER_LINE_BYTES // block.bus_bytes), data]
        if block.bus == "axi"
        else [address + data]
    )


def _data_outputs(block: Block) -> int:
    """Those that are not constant."""
    reads, writes = any(each.fetches for each in block.moved), _write_channels(block)
    requests = reads * (block.bus == "axi" or not writes) * block.address_bits
    cached = block.cache.ports * (_CACHE_REQUEST_BITS + block.cache.width) if block.cache else 0
    in_place = 2 + 9 * WORD_BYTES + row_bits(block.sram_banks, block.address_bits) if block.sram else 0
    return sum(writes) + requests + cached + block.sram_banks * in_place


def _blanking(block: Block) -> Elements:
    yield "and", 8, 9 * block.bus_bytes * bool(_write_channels(block))
    yield "and", 8, block.cache.ports * (block.cache.width + 1) if block.cache else 0
    yield "and", 8, block.sram_banks * (WORD_BITS + 1) if block.sram else 0


def _comparator(block: Block) -> Elements:
    yield "equal", 16, WORD_BITS + 8 + _data_outputs(block)
    yield from _cleared_flops(1)
    yield "and", 8, WORD_BITS + 8


def _rehearsal(block: Block) -> Elements:
    outcome = block.result_bits + block.error_bits + _STATUS_ERRORS
    yield from _cleared_flops(outcome + 5)
    yield "equal", 16, outcome
    for bits in _write_channels(block):
        yield from _cleared_flops(2 * SIGNATURE_BITS)
        yield "xor", 8, len(SIGNATURE_TAPS) * bits
        yield "equal", 16, SIGNATURE_BITS


def with_protection(price: BlockPrice, block: Block, pricer: BlockPricer) -> BlockPrice:
    """Of one copy of the block, with its share of what compares the copies."""
    protection = block.protection
    if not protection.zeroises:
        return price
    parts = [price.registers, pricer.sum(_zeroiser(block))]
    if protection.detects:
        guard = [*(_comparator if protection.duplicates else _rehearsal)(block), *_blanking(block)]
        parts.append(pricer.sum((name, width, bits / protection.copies) for name, width, bits in guard))
    mover = added([price.mover, pricer.sum(_cleared_mover(block))]) if block.moved else price.mover
    return price._replace(registers=added(parts), mover=mover)


def require_time_to_compare(block: Block, gates: Gates, clock_ns: float) -> None:
    """A core that drives the port itself may use all of the period but the reserve."""
    if not (block.protection.duplicates and (block.cache or block.sram)):
        return
    levels = address_bits(_data_outputs(block)) + 1
    path_ns = gates.delay("xor") + levels * gates.delay("and") + gates.delay("buffer", 64)
    if path_ns > CLOCK_MARGIN * clock_ns:
        raise InputError(
            f"fault_detection duplication compares the cores' stores in {path_ns:.2f} ns, which must fit the "
            f"{CLOCK_MARGIN:.0%} of the period that is kept in reserve. Raise clock_ns, or use `memory: dma`."
        )


def duplicated(block: Block, logic: LogicBill, bill: MemoryBill) -> tuple[LogicBill, MemoryBill]:
    """The copies share what is outside the block: a cache, or the host's SRAM."""
    area, leakage, energy, counts, bits = logic
    logic = LogicBill(2 * area, 2 * leakage, 2 * energy, [2 * each for each in counts], 2 * bits)
    own = {each.array: each.memory for each in block.moved} | dict(block.private)
    banks = [(own[array].banks, bank) for array, bank in bill.scratchpads if array in own]
    return logic, bill._replace(
        area_um2=bill.area_um2 + sum(count * bank.area_um2 for count, bank in banks),
        leakage_mw=bill.leakage_mw + sum(count * bank.leakage_mw for count, bank in banks),
        scratchpads=(*bill.scratchpads, *(each for each in bill.scratchpads if each[0] in own)),
    )
