"""The RTL and the part of the spec that zeroisation and fault detection add to a block."""

from collections.abc import Callable, Sequence
from typing import Any

from pqdse.accelerator.block.plan import Block
from pqdse.accelerator.block.protection_price import SIGNATURE_BITS, SIGNATURE_TAPS, sweep_rows
from pqdse.export.rtl_ports import ALARM, Port, control_ports

# With these outputs at zero, a port stores nothing: AXI has no strobes, OBI reads instead, so that bursts
# still end, and the others are asked for nothing.
_BLANKED = ("_wstrb", "_wdata", "m_obi_we", "cache_valid", "sram_req")
_READ_CHANNELS = ("m_axi_ar", "m_axi_r", "m_axi_b", "m_obi_rready")
# By bus: when a word passes each channel that stores, and what it is.
_WRITE_CHANNELS = {
    "axi": {
        "address": ("m_axi_awvalid && m_axi_awready", "{m_axi_awaddr, m_axi_awlen}"),
        "data": ("m_axi_wvalid && m_axi_wready", "{unit_m_axi_wdata, unit_m_axi_wstrb}"),
    },
    "obi": {"store": ("m_obi_req && m_obi_gnt && unit_m_obi_we", "{m_obi_addr, m_obi_be, unit_m_obi_wdata}")},
}


def units(block: Block) -> list[str]:
    """The paths from the top level into each instance that has registers, a core and banks."""
    paths = {"none": [""], "duplication": ["first.", "second."], "recomputation": ["unit."]}
    return paths[block.protection.fault_detection]


def _outcome_bits(block: Block) -> int:
    return block.result_bits + max(block.error_bits, 1) + 3


def unit_ports(block: Block, outer: Sequence[Port]) -> list[Port]:
    """Of such an instance."""
    if not block.protection.detects:
        return list(outer)
    ports = [*(port.reversed() if port == ALARM else port for port in outer), Port("output", "unsettled", 1)]
    if block.protection.recomputes:
        ports += [Port("input", "rehearsed", 1), Port("output", "ended", 1), Port("output", "accused", 1)]
        ports.append(Port("output", "outcome", _outcome_bits(block)))
    return ports


def top_files(block: Block, outer: Sequence[Port], unit: str, render: Callable[..., str]) -> dict[str, str]:
    """By module, in the order in which they compile. `unit` is the text of a unit's module."""
    protection = block.protection
    files = {"zeroiser": render("rtl/zeroiser.sv")} if protection.zeroises else {}
    if not protection.detects:
        return {**files, "accelerator": unit}
    files["unit"] = unit
    outputs = [port for port in outer if port.direction == "output" and port != ALARM]
    control = [port for port in outputs if port.name == "irq" or port in control_ports(block)]
    data = [port for port in outputs if port not in control]
    blanked = [port for port in data if port.name.endswith(_BLANKED)]
    if protection.duplicates:
        rest = [port for port in data if port.name.startswith(_READ_CHANNELS)]
        groups = {"control": control, "rest": rest, "stores": [port for port in data if port not in rest]}
        inputs = [port for port in outer if port.direction == "input" and port.name != "clk"]
        top = render(
            "rtl/duplication.sv", outer=outer, inputs=inputs, outputs=outputs, blanked=blanked, **groups
        )
        return {**files, "barrier": render("rtl/barrier.sv"), "accelerator": top}
    channels = _WRITE_CHANNELS[block.bus] if any(each.stored for each in block.moved) else {}
    if channels:
        taps = sum(1 << tap for tap in SIGNATURE_TAPS)
        files["signature"] = render("rtl/signature.sv", signature_bits=SIGNATURE_BITS, signature_taps=taps)
    values = {"blanked": blanked, "channels": channels, "outcome_bits": _outcome_bits(block)}
    return {**files, "accelerator": render("rtl/recomputation.sv", outer=outer, **values)}


def protection_spec(block: Block) -> dict[str, Any]:
    protection = block.protection
    return {
        "fault_detection": protection.fault_detection,
        "zeroisation_cycles": sweep_rows(block) + 1 if protection.zeroises else None,
    }
