"""The ports of a block's modules."""

from collections.abc import Iterable
from typing import NamedTuple

from pqdse.accelerator.block.plan import Block, Moved
from pqdse.accelerator.block.registers import WORD_BITS
from pqdse.accelerator.block.sram import WORD_BYTES, row_bits


class Port(NamedTuple):
    direction: str
    name: str
    width: int

    def reversed(self) -> "Port":
        return self._replace(direction="input" if self.direction == "output" else "output")


ALARM = Port("output", "alarm", 1)


def index_bits(count: int) -> int:
    """Of a number below `count`. SystemVerilog has no empty vector."""
    return max((count - 1).bit_length(), 1)


def _ports(prefix: str, direction: str, **widths: int) -> list[Port]:
    return [Port(direction, f"{prefix}{name}", width) for name, width in widths.items()]


def _channel(prefix: str, sender: str, **widths: int) -> list[Port]:
    """With a valid and a ready signal."""
    return [*_ports(prefix, sender, valid=1, **widths), Port(sender, f"{prefix}ready", 1).reversed()]


def obi_ports(prefix: str, requests: str, address: int, data: int) -> list[Port]:
    sent = _ports(prefix, requests, req=1, addr=address, we=1, be=data // 8, wdata=data, aid=1, rready=1)
    replies = _ports(prefix, requests, gnt=1, rvalid=1, rdata=data, err=1, rid=1)
    return [*sent, *map(Port.reversed, replies)]


def register_address_bits(block: Block) -> int:
    """At least a page's, so that the rest of the page answers with errors and not with copies."""
    return max(index_bits(block.registers[-1].words[-1].offset + WORD_BITS // 8), 12)


def control_ports(block: Block) -> list[Port]:
    address = register_address_bits(block)
    if block.bus == "obi":
        return obi_ports("s_obi_", "input", address, WORD_BITS)
    return [
        *_channel("s_axil_aw", "input", addr=address, prot=3),
        *_channel("s_axil_w", "input", data=WORD_BITS, strb=WORD_BITS // 8),
        *_channel("s_axil_b", "output", resp=2),
        *_channel("s_axil_ar", "input", addr=address, prot=3),
        *_channel("s_axil_r", "output", data=WORD_BITS, resp=2),
    ]


def data_ports(block: Block) -> list[Port]:
    address, data = block.address_bits, 8 * block.bus_bytes
    if not block.moved:
        return []
    if block.bus == "obi":
        return obi_ports("m_obi_", "output", address, data)
    burst = {"id": 1, "addr": address, "len": 8, "size": 3, "burst": 2, "lock": 1, "cache": 4, "prot": 3}
    return [
        *_channel("m_axi_aw", "output", **burst),
        *_channel("m_axi_w", "output", data=data, strb=data // 8, last=1),
        *_channel("m_axi_b", "input", id=1, resp=2),
        *_channel("m_axi_ar", "output", **burst),
        *_channel("m_axi_r", "input", id=1, data=data, resp=2, last=1),
    ]


def sram_ports(banks: int, address_bits: int) -> list[Port]:
    """Each but the grant has a field for every bank, the first lowest."""
    word, row = 8 * WORD_BYTES, row_bits(banks, address_bits)
    widths = {"req": 1, "we": 1, "be": WORD_BYTES, "addr": row, "wdata": word}
    sent = _ports("sram_", "output", **{name: banks * width for name, width in widths.items()})
    return [*sent, *_ports("sram_", "input", gnt=1, rdata=banks * word)]


def memory_ports(block: Block, cache_ports: Iterable[Port]) -> list[Port]:
    sram = sram_ports(block.sram_banks, block.address_bits) if block.sram else []
    return [*data_ports(block), *cache_ports, *sram]


def outer_ports(block: Block, cache_ports: Iterable[Port]) -> list[Port]:
    pins = [*_ports("", "input", clk=1, rst_n=1), Port("output", "irq", 1)]
    pins += [ALARM] * block.protection.detects
    return [*pins, *control_ports(block), *memory_ports(block, cache_ports)]


def demand_ports(moved: Moved, prefix: str) -> list[Port]:
    """Between the core and the mover, as the mover sees them."""
    memory, slots = moved.memory, moved.slots
    asked = _ports(f"{prefix}_", "input", valid=slots, index=slots * index_bits(memory.words))
    asked += _ports(f"{prefix}_", "input", stores=slots) if moved.stored else []
    banks = _ports(f"{prefix}_", "input", bank=slots * index_bits(memory.banks)) if memory.banks > 1 else []
    return [*asked, *banks, Port("output", f"{prefix}_hold", 1)]


def borrowed_ports(moved: Moved) -> list[Port]:
    """Between the mover and an array's banks, as the mover sees them."""
    memory, prefix = moved.memory, f"{moved.symbol}_mover_"
    control = _ports(prefix, "output", taken=memory.banks, enable=memory.banks, write=1)
    data = _ports(prefix, "output", row=index_bits(memory.rows), wdata=moved.group * memory.width)
    return [*control, *data, Port("input", f"{prefix}rdata", memory.banks * (memory.width + moved.flagged))]
