"""The SystemVerilog of a static design: a module for each job, and the top level that joins them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from pqdse._engine import MOVER_BURSTS, MOVER_LINE_BYTES, Design, address_bits
from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.block.protection_price import sweep_rows
from pqdse.accelerator.block.registers import Register
from pqdse.export import rtl_ports
from pqdse.export.protection import top_files, unit_ports
from pqdse.export.register_files import register_files
from pqdse.export.rtl_ports import Port, index_bits
from pqdse.export.verilog import core_source, counted, vector


class Bank(NamedTuple):
    """One that only the core reaches."""

    name: str
    kind: str  # ram, rom or flops
    words: int
    width: int
    ports: int
    contents: list[str]


def declared(ports: Iterable[Port]) -> str:
    return ",\n".join(f"  {port.direction:6} logic {vector(port.width)}{port.name}" for port in ports)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pqdse.export"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"vector": vector, "declared": declared, "bits": index_bits, "log2": address_bits}
    environment.globals |= {
        "line_bytes": MOVER_LINE_BYTES,
        "bursts_in_flight": MOVER_BURSTS,
        "sweep_rows": sweep_rows,
    }
    return environment


def render(delivery: Delivery, template: str, **values: Any) -> str:
    text = _environment().get_template(f"{template}.jinja")
    return text.render(values, name=delivery.name, block=delivery.block, timing=delivery.timing)


def core_ports(design: Design) -> list[Port]:
    module = design.core.module
    inputs = [Port("input", name, len(cell.bits)) for name, cell in module.inputs.items()]
    return inputs + [Port("output", name, len(bits)) for name, bits in module.outputs.items()]


def cache_ports(delivery: Delivery) -> list[Port]:
    signals = ("valid", "ready", "write", "size", "address", "wdata", "reply", "rdata")
    names = {f"cache_{signal}" for signal in signals} if delivery.block.cache else set()
    return [port for port in core_ports(delivery.design) if port.name in names]


def ports(delivery: Delivery) -> list[Port]:
    return rtl_ports.outer_ports(delivery.block, cache_ports(delivery))


def private_banks(delivery: Delivery) -> Iterator[Bank]:
    design = delivery.design
    for array, memory in delivery.block.private:
        kind = "flops" if delivery.block.in_flops(array, memory) else "rom" if memory.constant else "ram"
        has_contents = memory.constant or array in delivery.block.stateful
        tables = [[f"{memory.width}'h0"] * memory.rows * has_contents for _ in range(memory.banks)]
        contents = bytes(design.analysis.code.arrays[array].contents)
        for index in range(memory.words * has_contents):
            bank, row = memory.place_of(index)
            word = contents[index * memory.word_bytes : (index + 1) * memory.word_bytes]
            tables[bank][row] = f"{memory.width}'h{int.from_bytes(word, 'little'):x}"
        for bank, table in enumerate(tables):
            yield Bank(f"{memory.symbol}_bank{bank}", kind, memory.rows, memory.width, memory.ports, table)


def core_text(delivery: Delivery) -> str:
    design, titles = delivery.design, {}
    for region in design.regions:
        titles[region.name] = f"{region.name}: {counted(region.length, 'stage')}"
        if region.repeats:
            titles[region.name] += f", {counted(region.lanes, 'lane')}, interval {region.interval}"
        if region.overlap:
            titles[region.name] += f"; the next region starts {counted(region.overlap, 'cycle')} early"
    heading = (
        f"All the logic for {design.analysis.code.top.name}(), at a clock of {design.shape.clock_ns:g} ns.\n"
        "Bit n of a region's *_stage is set while a pass is in its stage n. A name with _q1 or _q2 is\n"
        "that value in a later stage, and one with _reg is a variable that outlives a pass."
    )
    return core_source(design.core, f"{delivery.name}_core", heading, titles, clears=delivery.block.zeroises)


def _settings(delivery: Delivery) -> tuple[dict[str, Register], dict[str, Register]]:
    """By the port that they drive: the core's, and the mover's."""
    windows = {window.number: window.symbol for window in delivery.block.windows}
    core, mover, counts = {}, {}, Counter[int]()
    for register in delivery.block.settings:
        if register.window in windows:
            mover[f"{windows[register.window]}_{register.role}"] = register
        elif register.array is not None:
            symbol = delivery.design.shape.memories[register.array].symbol
            counts[register.array] += register.role == "base"
            core[f"{symbol}_window{counts[register.array] - 1}_{register.role}"] = register
        elif register.parameter is None:
            core[f"sram_{register.role}"] = register
        else:
            core[f"argument{register.parameter}"] = register
    return core, mover


def core_settings(delivery: Delivery) -> list[tuple[Port, Register]]:
    settings = _settings(delivery)[0]
    return [(port, settings[port.name]) for port in core_ports(delivery.design) if port.name in settings]


def _mover_files(delivery: Delivery, settings: dict[str, Register]) -> dict[str, str]:
    block = delivery.block
    if not block.moved:
        return {}
    mover_ports = [Port("input", port, register.bits) for port, register in settings.items()]
    for array in block.moved:
        mover_ports += [*rtl_ports.demand_ports(array, array.symbol), *rtl_ports.borrowed_ports(array)]
    needed = {
        "reader": any(array.fetches for array in block.moved),
        "writer": any(array.stored for array in block.moved),
        "halves": block.beat_bytes > block.bus_bytes,
    }
    parts = [
        "banks",
        "demand",
        "window",
        "steering",
        "bursts",
        *filter(needed.get, needed),
        "data_port",
        "mover",
    ]
    values = {"mover_ports": mover_ports, "data_ports": rtl_ports.data_ports(block)}
    return {part: render(delivery, f"rtl/{part}.sv", **values) for part in parts}


def _top_level(delivery: Delivery, banks: list[Bank]) -> str:
    block, outer = delivery.block, ports(delivery)
    settings, mover_settings = _settings(delivery)
    of_core = core_ports(delivery.design)
    elsewhere = {"reset", "start", *settings, *(port.name for port in outer)}
    inner = [port for port in of_core if port.name not in elsewhere]
    inner += [Port("output", "cache_wanted", block.cache.ports)] if block.cache else []
    inner += [Port("output", "sram_wanted", block.sram_banks)] if block.sram else []
    links = {port: f"{register.name}_setting" for port, register in mover_settings.items()}
    for array in block.moved:
        inner += rtl_ports.borrowed_ports(array)
        own, cores = (rtl_ports.demand_ports(array, name) for name in (array.symbol, array.memory.symbol))
        links |= {mine.name: theirs.name for mine, theirs in zip(own, cores, strict=True) if mine != theirs}
    return render(
        delivery,
        "rtl/accelerator.sv",
        outer=unit_ports(block, outer),
        inner=inner,
        core_settings=core_settings(delivery),
        mover_links=links.items(),
        private_banks=banks,
        can_stray=any(port.name == "strayed" for port in of_core),
        code_bits=max(block.error_bits, 1),
    )


def register_description(delivery: Delivery) -> dict[str, str]:
    """The SystemRDL, and the C header that is made from it, by their paths in the export."""
    name, block, description = delivery.name, delivery.block, render(delivery, "rtl/registers.rdl")
    header = register_files(description, name, block.bus, rtl_ports.register_address_bits(block)).header
    return {f"rtl/{name}_registers.rdl": description, f"{name}_registers.h": header}


def rtl_files(delivery: Delivery) -> dict[str, str]:
    """By their path in the export, in the order in which they compile. The top level is last."""
    name, block, banks = delivery.name, delivery.block, list(private_banks(delivery))
    description = render(delivery, "rtl/registers.rdl")
    registers = register_files(description, name, block.bus, rtl_ports.register_address_bits(block))
    texts = {"abi": registers.package, "registers": registers.module, "core": core_text(delivery)}
    kinds = {bank.kind for bank in banks} | ({"ram", "flops"} if block.moved else set())
    texts |= {part: render(delivery, f"rtl/{part}.sv") for part in ("control", *sorted(kinds))}
    texts |= _mover_files(delivery, _settings(delivery)[1])
    texts |= top_files(block, ports(delivery), _top_level(delivery, banks), partial(render, delivery))
    return {f"rtl/{name}_{part}.sv": text for part, text in texts.items()}
