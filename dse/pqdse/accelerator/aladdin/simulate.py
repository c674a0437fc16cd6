"""What the `aladdin` program does, on the embedded engine."""

from pathlib import Path
from typing import TYPE_CHECKING

from pqdse import _engine
from pqdse._engine import BankMap, Storage, Unit
from pqdse.accelerator.aladdin.config import Config, read_config
from pqdse.accelerator.aladdin.matching import Directives
from pqdse.accelerator.aladdin.recording import read_recording
from pqdse.accelerator.aladdin.summary import Summary
from pqdse.accelerator.native_design import memory_design, priced_datapath
from pqdse.accelerator.pricing import REGISTER_BITS, Accesses, MemoryBill, memory_bill
from pqdse.base.messages import tell
from pqdse.design.defaults import ALADDIN_TECHNOLOGY
from pqdse.design.point import DEFAULTS
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

if TYPE_CHECKING:
    from pandas import DataFrame

_STORAGE = {"complete": Storage.Registers, "cache": Storage.Cache}
_UNITS = {
    "single_multipliers": Unit.FloatMultiplier,
    "single_adders": Unit.FloatAdder,
    "double_multipliers": Unit.DoubleMultiplier,
    "double_adders": Unit.DoubleAdder,
    "math_units": Unit.Math,
    "multipliers": Unit.Multiplier,
    "adders": Unit.Adder,
    "bitwise": Unit.Bitwise,
    "shifters": Unit.Shifter,
}


def run_aladdin(trace: str | Path, config: str | Path) -> "DataFrame":
    """The figures of Aladdin's summary for a trace and a configuration file, one row for each call."""
    from pandas import DataFrame

    calls = simulate(Path(trace), Path(config))
    return DataFrame([{"function": function, **summary._asdict()} for function, summary in calls])


def simulate(trace_path: Path, config_path: Path) -> list[tuple[str, Summary]]:
    """The top function and the summary of each call."""
    config = read_config(config_path)
    recording = read_recording(trace_path)
    directives = Directives(config, recording, config_path)
    for line, note in sorted(config.notes):
        tell(f"{config_path}:{line}: {note}")
    if any(part.kind == "cache" for part in config.partitions.values()):
        tell(
            f"{config_path} does not give the cache's shape. It is {DEFAULTS['cache_size']} bytes with "
            f"{DEFAULTS['cache_assoc']} ways and {DEFAULTS['cache_ports']} ports; `pqdse eval` takes others."
        )
    names = [trace.program.functions[0].name for trace in recording.traces]
    summaries = [_simulate_calls(trace, config, directives) for trace in recording.traces]
    return [(names[trace], summaries[trace][call]) for trace, call in recording.calls]


def _simulate_calls(trace: _engine.Trace, config: Config, directives: Directives) -> list[Summary]:
    program, technology = trace.program, load_technology(ALADDIN_TECHNOLOGY)
    technology.note_clock(config.cycle_time)
    partitions = [directives.partition(array) for array in program.arrays]
    datapath = priced_datapath(program, technology, config.cycle_time)
    datapath.loops = directives.loops(program)
    datapath.storage = [_STORAGE.get(part.kind, Storage.Scratchpad) for part in partitions]
    datapath.pipelining = config.pipelining
    soc = load_soc()
    memory = memory_design(program.arrays, DEFAULTS, soc)
    memory.scratchpad_ports = config.scratchpad_ports
    memory.scratchpads = [
        _engine.ScratchpadShape(
            array.bytes if part.kind == "cache" else part.bytes,
            part.word_bytes or max(array.word_bytes, 1),
            part.banks,
            BankMap.Block if part.kind == "block" else BankMap.Cyclic,
        )
        for part, array in zip(partitions, program.arrays, strict=True)
    ]
    bill = memory_bill(technology, datapath.storage, memory)
    simulator = _engine.Simulator(trace, technology.native_assumptions(), soc.native())
    start = _engine.cold_start(trace)
    outcomes = (
        simulator.run(datapath, [memory], start, invocation=call, count_idle=True)[0]
        for call in range(len(trace.invocations))
    )
    return [
        _summary(outcome, datapath, memory, bill, directives.unused_register_bytes) for outcome in outcomes
    ]


def _summary(
    outcome: _engine.Outcome,
    datapath: _engine.DatapathDesign,
    memory: _engine.MemoryDesign,
    bill: MemoryBill,
    unused_register_bytes: int,
) -> Summary:
    logic, bit, counts = outcome.logic, datapath.register_bit, outcome.logic.counts
    bits, energy = logic.register_bits + 8 * unused_register_bytes, logic.energy_pj
    arrays = zip(datapath.storage, memory.scratchpads, outcome.reads, outcome.writes, strict=True)
    for storage, shape, reads, writes in arrays:
        if storage == Storage.Registers:
            bits += 8 * shape.bytes
            energy += (reads + writes) * 8 * shape.word_bytes * bit.energy_pj
    latency = outcome.cycles * datapath.clock_ns
    fu_dynamic, mem_dynamic = energy / latency, bill.energy_pj(Accesses.of(outcome)) / latency
    fu_leakage = logic.leakage_mw + bits * bit.leakage_mw
    fu_area = logic.area_um2 + bits * bit.area_um2
    return Summary(
        cycles=outcome.cycles,
        upsampled_cycles=0,
        power=fu_dynamic + fu_leakage + mem_dynamic + bill.leakage_mw,
        idle_cycles=logic.idle_cycles,
        fu_power=fu_dynamic + fu_leakage,
        fu_dynamic_power=fu_dynamic,
        fu_leakage_power=fu_leakage,
        mem_power=mem_dynamic + bill.leakage_mw,
        mem_dynamic_power=mem_dynamic,
        mem_leakage_power=bill.leakage_mw,
        area=fu_area + bill.area_um2,
        fu_area=fu_area,
        mem_area=bill.area_um2,
        registers=-(-logic.register_bits // REGISTER_BITS),
        **{name: counts[unit.value] for name, unit in _UNITS.items()},
    )
