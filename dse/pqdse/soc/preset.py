"""The system around an accelerator: host, bus and DRAM. configs/soc/paper.yaml explains every setting."""

import math
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pqdse import _engine
from pqdse.base.errors import InputError
from pqdse.base.folders import CONFIGS
from pqdse.base.presets import field_names, find_preset
from pqdse.base.settings import Between, read_settings
from pqdse.base.yaml_document import Document
from pqdse.design.defaults import DEFAULT_SOC
from pqdse.design.parameters import PARAMETERS
from pqdse.soc.host import Host

_Picoseconds = Annotated[int, Between(1, 10**9)]
_Count = Annotated[int, Between(1, 1 << 16)]
_Bytes = Annotated[int, Between(1, 1 << 40)]
_Cycles = Annotated[int, Between(0, 10**9)]


def _range_of(name: str) -> Between:
    return Between(PARAMETERS[name].minimum, PARAMETERS[name].maximum, PARAMETERS[name].power_of_two)


class Defaults(NamedTuple):
    """Of the parameters that a point may leave to the SoC."""

    cache_misses_in_flight: Annotated[int, _range_of("cache_misses_in_flight")]
    tlb_entries: Annotated[int, _range_of("tlb_entries")]
    bus_width: Annotated[int, _range_of("bus_width")]


class Offload(NamedTuple):
    host_cycles: _Cycles
    completion_cycles: _Cycles
    bus: Literal["axi", "obi"] = "axi"
    address_bits: Annotated[int, Between(32, 64)] = 48
    register_cycles: _Cycles = 2
    clearing_cycles: _Cycles = 32
    cache_lookahead: Annotated[int, Between(1, 32)] = 4
    memory: Literal["dma", "shared"] = "dma"
    sram_banks: Annotated[int, Between(2, 64, True)] = 8
    sram_bank_bytes: Annotated[int, Between(64, 1 << 24)] = 32768


class Memory(NamedTuple):
    bus_request_cycles: _Count
    bus_response_cycles: _Count
    dram_frontend_ps: _Picoseconds
    dram_backend_ps: _Picoseconds
    dram_burst_ps: _Picoseconds
    dram_activate_ps: _Picoseconds
    dram_precharge_ps: _Picoseconds
    dram_row_bytes: _Bytes
    dram_banks: _Count
    dram_writes_held: _Count
    cache_hit_cycles: _Count
    cache_targets_per_miss: _Count
    request_queue_entries: _Count
    tlb_miss_cycles: _Count
    tlb_walks: _Count
    dma_flush_ps: _Picoseconds
    # Unless they are given, these two are a cycle of the host, as in a microcontroller.
    bus_period_ps: _Picoseconds = 0
    dram_column_ps: _Picoseconds = 0
    # And these two follow from the host's data cache.
    host_snoop_ps: _Picoseconds = 0
    host_cache_bytes: _Bytes = 0

    @property
    def round_trip_ps(self) -> int:
        return (self.bus_request_cycles + self.bus_response_cycles) * self.bus_period_ps


class Soc(NamedTuple):
    host: Host
    defaults: Defaults
    offload: Offload
    memory: Memory
    name: str = ""  # by default, that of its file

    def native(self) -> _engine.Soc:
        soc = _engine.Soc()
        for name in field_names(_engine.Soc):
            setattr(soc, name, getattr(self.memory, name))
        return soc

    def offload_host_cycles(self, cycles: int, clock_ns: float, invocations: int) -> int:
        """From the host's call to its wake-up, for an accelerator that works for `cycles` in all."""
        flag_ns = (self.memory.round_trip_ps + self.memory.host_snoop_ps) / 1000
        cycles += invocations * (self.offload.completion_cycles + math.ceil(flag_ns / clock_ns))
        return round(cycles * clock_ns * self.host.clock_mhz / 1000) + invocations * self.offload.host_cycles


def soc_files(name: str | Path, directory: Path = Path(), within: tuple[Path, ...] = ()) -> list[Document]:
    """The preset's file, then the one that it `extends`, and so on."""
    bundled = {path.stem: path for path in (CONFIGS / "soc").glob("*.yaml")}
    path = find_preset("SoC preset", name, bundled, directory)
    if path.resolve() in within:
        raise InputError(f"{path} extends itself.")
    document = Document.read(path, lower_keys=True)
    parent = document.content.pop("extends", None) if isinstance(document.content, dict) else None
    try:
        return [document, *(soc_files(str(parent), path.parent, (*within, path.resolve())) if parent else [])]
    except InputError as error:
        raise document.error(["extends"], error) from None


def load_soc(name: str | Path = DEFAULT_SOC) -> Soc:
    """A bundled preset, or a file like one. With `extends` it gives only what differs from another."""
    document, *parents = soc_files(name)
    own_name = document.content.get("name") if isinstance(document.content, dict) else None
    for parent in parents:
        document.inherit(parent)
    soc = read_settings(Soc, document)
    memory, cache = soc.memory, soc.host.data_cache
    cycle_ps = max(round(1000 * soc.host.cycle_ns), 1)
    memory = memory._replace(
        bus_period_ps=memory.bus_period_ps or cycle_ps,
        dram_column_ps=memory.dram_column_ps or cycle_ps,
        host_snoop_ps=memory.host_snoop_ps or max(round(1000 * cache.hit_cycles * soc.host.cycle_ns), 1),
        host_cache_bytes=memory.host_cache_bytes or cache.size,
    )
    return soc._replace(name=own_name or Path(document.label).stem, memory=memory)
