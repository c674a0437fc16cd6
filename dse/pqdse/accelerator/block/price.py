"""The gates round a core, counted from the structure of each module in export/templates/rtl."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from pqdse._engine import MOVER_BURSTS, MOVER_LINE_BYTES, BankMap, Memory
from pqdse.accelerator.block.plan import Block, Moved, MovedWindow
from pqdse.accelerator.block.registers import WORD_BITS, Register
from pqdse.accelerator.block.sram import WORD_BYTES, row_bits
from pqdse.logic.gates import Cost, Gates, total

Element = tuple[str, int, float]  # its name in the `gates` table, its width, and how many bits of it
Elements = Iterator[Element]
_REMEMBERED = 4096


class Price(NamedTuple):
    cost: Cost  # the energy is that of a cycle in which all of it works, without the clock's
    register_bits: float


NOTHING = Price(Cost(), 0)


class BlockPrice(NamedTuple):
    registers: Price  # and the controller. They rest during a call
    mover: Price
    banks: dict[int, Price]  # by array: those that are flip-flops


def added(prices: Sequence[Price]) -> Price:
    return Price(total(price.cost for price in prices), sum(price.register_bits for price in prices))


def _log2(count: int) -> int:
    return (count - 1).bit_length()


def _flops(bits: float, *, enabled: bool = True, reset: bool = False) -> Elements:
    yield "register", 8, bits
    yield "mux", 8, bits * enabled
    yield "and", 8, bits * reset


def _operator(name: str, width: int, count: float = 1) -> Elements:
    if width > 0:
        yield name, width, width * count


def _pick(ways: int, bits: float) -> Elements:
    if ways > 1:
        yield "pick", ways, ways * bits


def _registers(registers: Iterable[Register], bus: str) -> Elements:
    words = [(word.bits, register.is_setting) for register in registers for word in register.words]
    held = sum(bits for bits, is_setting in words if is_setting)
    # A setting's bit has a multiplexer for its strobe, and every bit has one in the chain that reads it.
    yield from _flops(held + 3, reset=True)
    yield "mux", 8, held + sum(bits for bits, _ in words) - WORD_BITS
    yield from _operator("equal_constant", 10, 2 * len(words))
    yield "and", 8, 4 * len(words)
    # The port keeps a request's address, data and strobes, and its replies: AXI two of each, OBI one.
    address, copies = 10, 2 if bus == "axi" else 1
    yield from _flops(copies * (address + WORD_BITS + 4) + WORD_BITS + 4, reset=True)
    yield from _pick(copies, address + WORD_BITS)
    yield "and", 8, 30


def _control(error_bits: int) -> Elements:
    yield from _flops(7, enabled=False, reset=True)
    yield from _flops(error_bits, reset=True)
    yield "and", 8, 16


def _window(window: MovedWindow, moved: Moved, beat_bits: int) -> Elements:
    bits, lines, group = moved.position_bits, moved.line_bits, _log2(moved.group)
    offset, follows = bits - lines, window.fetches or moved.flagged
    stop_varies = bool(window.bounds) or (window.drains and follows)
    yield from _flops(bits * (1 + follows) + lines, reset=True)
    yield from _flops(2 + window.fetches + 2 * window.drains, enabled=False, reset=True)
    yield from _operator("add", offset)  # where `index` is in its line
    yield from _operator("increment", bits + lines, 1)
    yield from _operator("less", lines, 1 + moved.early + 2 * len(moved.follows))
    yield from _operator("add", group, 3)
    yield from _operator("less", max(offset - beat_bits, group), 1 + moved.group / 2)
    yield "and", 8, 2 * beat_bits + 12
    # The end of the walk: a constant unless a register or `high` sets it.
    if stop_varies:
        yield from _operator("increment", bits)
        yield from _operator("add", bits)
        yield from _operator("less", bits)
        yield from _operator("equal", bits + lines)
        yield "mux", bits, bits * (1 + window.fetches * window.drains)
    else:
        yield from _operator("increment", offset)
        yield from _operator("equal_constant", bits + lines, 2)
        yield "and", 8, bits
    if window.bounds:
        yield from _operator("less", bits)
    if moved.wipes:
        yield from _operator("add", bits, 2)
        yield "mux", bits, bits
    if window.descends:
        yield from _flops(bits + 1)
        yield from _operator("add", bits, 4)
        yield from _operator("less", bits)
        yield "mux", bits, 8 * bits


def _demand(window: MovedWindow, moved: Moved) -> Elements:
    marks = (
        (window.fetches or moved.flagged) + (window.descends or moved.early) + 2 * (len(moved.windows) > 1)
    )
    yield from _operator("less", _log2(moved.memory.words), moved.slots * marks)
    yield "and", 8, 2 * moved.slots * marks


def _place(moved: Moved) -> Elements:
    """From a word's index to its bank and row."""
    bank, row = _log2(moved.memory.banks), _log2(moved.memory.rows)
    if moved.memory.bank_map is BankMap.Xor:
        yield "xor", 8, 2 * row
    elif moved.counts:
        yield from _operator("increment", bank + row)
        yield from _operator("equal_constant", bank + row, 2)
        yield "mux", 8, 3 * (bank + row)
    elif moved.divisor > 1:
        yield from _operator("add", moved.position_bits, moved.position_bits / 2)


def _steering(moved: Moved, beat_bytes: int) -> Elements:
    memory, group = moved.memory, moved.group
    banks, row, bank = memory.banks, _log2(memory.rows), _log2(memory.banks)
    slices, stored = beat_bytes // memory.word_bytes // group, memory.width + moved.flagged
    twists = _log2(group) if memory.bank_map is BankMap.Xor else 0
    piece = bank - _log2(group) + twists + _log2(slices) + group
    yield from _flops(banks + 1, enabled=moved.stored, reset=True)
    yield from _flops(row + (2 * piece if moved.stored else twists + _log2(slices)), enabled=moved.stored)
    yield "and", 8, banks * (2 + moved.stored)
    yield "mux", 8, group * twists
    yield from _place(moved)
    yield from _pick(len(moved.windows), moved.position_bits + group)
    yield from _pick(1 if moved.spare_port else banks, moved.slots)
    yield "and", 8, 2 * moved.slots
    if moved.wipes:
        yield from _operator("increment", row)
        yield "mux", 8, 2 * row + banks
    if moved.fetches:
        yield from _pick(slices, group * memory.width)
        yield "mux", 8, twists * group * memory.width
    if moved.stored:
        yield from _pick(banks // group, group * stored)
        yield "mux", 8, twists * group * stored
        yield "and", 8, 8 * beat_bytes


def _borrowed_ports(moved: Moved) -> Elements:
    memory = moved.memory
    if not moved.spare_port:
        yield "mux", 8, memory.banks * (_log2(memory.rows) + memory.width * moved.fetches * moved.stored)
        yield "and", 8, 2 * memory.banks


def _direction(block: Block, windows: list[MovedWindow], beat_bits: int, *, reading: bool) -> Elements:
    """An address channel, and the reader or the writer behind it."""
    count, bytes_ = len(windows), block.beat_bytes
    if not count:
        return
    which, request = _log2(count), block.line_bits + 2 * beat_bits
    upper = block.address_bits - _log2(MOVER_LINE_BYTES)
    turns = _log2(bytes_ // min(window.word_bytes for window in windows))
    yield from _flops(request + which + 1)
    yield from _pick(count, request + upper + turns + 2)
    yield from _operator("add", block.line_bits + beat_bits)
    yield from _operator("increment", upper - block.line_bits)
    yield "and", 8, 6 * count + 10
    counter = _log2(MOVER_BURSTS) + 1
    yield from _flops(counter * (1 + reading), reset=True)
    yield from _operator("increment", counter, 3)
    if reading:
        yield from _flops(8 * bytes_, enabled=False)
        yield "mux", 8, turns * 8 * bytes_
        yield from _flops(MOVER_BURSTS * which)
        yield from _pick(MOVER_BURSTS, which)
    else:
        yield from _flops(9 * bytes_ + 2 * turns + 7, reset=True)
        yield "mux", 8, turns * 9 * bytes_
        yield "and", 8, 9 * bytes_ * (1 + sum(each.stored for each in block.moved))


def _port(block: Block, beat_bits: int) -> Elements:
    reads, writes = any(each.fetches for each in block.moved), any(each.stored for each in block.moved)
    if block.beat_bytes > block.bus_bytes:
        yield from _flops(32 * reads + 2)
        yield "mux", 8, 36 * writes
    if block.bus == "obi":
        held = block.address_bits - _log2(block.bus_bytes) + beat_bits
        yield from _flops(held + 10)
        yield from _pick(reads + writes, held)
        yield from _operator("increment", 8 + beat_bits, 2)
        yield "and", 8, 9 * block.bus_bytes * writes + 20


def _flop_banks(memory: Memory, width: int, *, resets: bool) -> Elements:
    banks, rows, ports = memory.banks, memory.rows, memory.ports
    yield from _flops(banks * (rows + ports) * width, reset=resets)
    yield "mux", 8, banks * rows * (ports - 1) * width
    yield from _pick(rows, banks * ports * width)
    yield "and", 8, 3 * banks * rows * ports


class BlockPricer:
    def __init__(self, gates: Gates) -> None:
        self._bit = lru_cache(None)(partial(gates.cost, bits=1))
        self._host_side = lru_cache(_REMEMBERED)(self._price_host_side)
        self._array = lru_cache(_REMEMBERED)(self._price_array)
        self._flops = lru_cache(_REMEMBERED)(self._price_flops)
        self._shared: dict[object, Price] = {}

    def sum(self, *parts: Iterable[Element]) -> Price:
        area = energy = leakage = flops = selects = 0.0
        for part in parts:
            for name, width, bits in part:
                if bits:
                    bit_area, bit_energy, bit_leakage = self._bit(name, width)
                    area += bits * bit_area
                    energy += bits * bit_energy
                    leakage += bits * bit_leakage
                    flops += bits * (name == "register")
                    selects += bits * (name in ("mux", "pick"))
        # Every select drives a whole word, through buffers.
        return Price(total([Cost(area, energy, leakage), self._bit("buffer", 64).times(selects)]), flops)

    def _price_host_side(self, registers: tuple[Register, ...], bus: str, error_bits: int) -> Price:
        return self.sum(_registers(registers, bus), _control(error_bits))

    def _price_array(self, moved: Moved, beat_bytes: int) -> Price:
        beat_bits = _log2(MOVER_LINE_BYTES // beat_bytes)
        windows = [(*_window(each, moved, beat_bits), *_demand(each, moved)) for each in moved.windows]
        return self.sum(*windows, _steering(moved, beat_bytes), _borrowed_ports(moved))

    def _price_shared(self, block: Block) -> Price:
        """Which arrays move decides it, and not how they are banked."""
        key = block.bus, block.bus_bytes, block.address_bits, *(each.windows for each in block.moved)
        if key not in self._shared:
            beat_bits, windows = _log2(MOVER_LINE_BYTES // block.beat_bytes), block.windows
            self._shared[key] = self.sum(
                _direction(block, [each for each in windows if each.fetches], beat_bits, reading=True),
                _direction(block, [each for each in windows if each.drains], beat_bits, reading=False),
                _port(block, beat_bits),
            )
        return self._shared[key]

    def _price_flops(self, memory: Memory, width: int, *, resets: bool) -> Price:
        return self.sum(_flop_banks(memory, width, resets=resets))

    def at_sram(self, block: Block) -> Price:
        """The block's way through the multiplexer before each of the host's banks, which is outside it."""
        if not block.sram:
            return NOTHING
        bits = row_bits(block.sram_banks, block.address_bits) + 9 * WORD_BYTES + 2
        return self.sum([("pick", 2, block.sram_banks * bits / block.protection.copies)])  # they share it

    def price(self, block: Block) -> BlockPrice:
        arrays = [self._array(each, block.beat_bytes) for each in block.moved]
        banks = {
            each.array: self._flops(each.memory, each.memory.width + each.flagged, resets=block.zeroises)
            for each in block.moved
            if each.in_flops
        }
        for array, memory in block.private:
            if block.in_flops(array, memory):
                banks[array] = self._flops(
                    memory, memory.width, resets=block.zeroises or array in block.stateful
                )
        mover = added([self._price_shared(block), *arrays]) if arrays else NOTHING
        return BlockPrice(self._host_side(block.registers, block.bus, block.error_bits), mover, banks)
