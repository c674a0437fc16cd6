"""A workload on Ibex's RTL with an exported set, beside the same objects in software on the host model."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pqdse.accelerator.block.timing import port_timing
from pqdse.base.errors import InputError, PqdseError
from pqdse.export import system
from pqdse.export.boundary import c_name
from pqdse.export.cosim.linking import ABI_FLAGS
from pqdse.export.cosim.program import read_handoff
from pqdse.export.documents import render_plain
from pqdse.export.driver import meaning_of, static_variables
from pqdse.export.hardware import Json
from pqdse.export.ibex import rtl
from pqdse.export.ibex.atomics import make_plain
from pqdse.export.ibex.machine import DOORBELL, MAILBOX, Machine
from pqdse.export.ibex.outputs import Names, Outputs, differences, outputs_of
from pqdse.host.build import compile_own, host_objects, link
from pqdse.host.image import Image
from pqdse.host.isa.rv32 import RV32IMC
from pqdse.host.linux import Linux
from pqdse.host.microcontroller import STACK_END, FlatMemory, MicrocontrollerBench
from pqdse.program.flags import own_flags
from pqdse.program.kernel import Workload
from pqdse.soc.host import Ibex
from pqdse.soc.preset import Soc

SRAM_BYTES = 4  # of a word
_MULTIPLIERS = {"fast": "RV32MFast", "single-cycle": "RV32MSingleCycle"}
_FAILURE = 2**32 - 1  # in place of a system call's number: a member ended with an error status
_IMAGE_BASE = "-Wl,--image-base=0x2a5c0000"  # where few numbers look like pointers
# A loop's time depends on where in a word it starts, so the driver goes after the code that the model timed.
_SECTION = ".driver"
_ROOM_FOR_DRIVER = 1 << 20  # before each section of data
_SLOWEST_INSTRUCTION, _SPARE_CYCLES = 40, 1_000_000  # a division takes 38


class Outcome(NamedTuple):
    cycles: float | None  # of the mean call of the top function
    fault: str | None  # how the outputs differ from the software's, or why there are none


class Platform:
    """The simulator for the set that `write_system` put in `folder`."""

    def __init__(self, folder: Path, spec: Json, soc: Soc) -> None:
        self._folder, self._spec, self._soc = folder, spec, soc
        self._handoffs = [read_handoff(folder / each["folder"]) for each in spec["members"]]

    def _simulator(self) -> Path:
        core = self._soc.host.core
        assert isinstance(core, Ibex)
        timing = port_timing(self._soc, self._spec["clock_ns"], SRAM_BYTES, SRAM_BYTES)
        parameters = {
            **rtl.core_parameters(
                _MULTIPLIERS[core.multiplier], core.branch_target_alu, core.writeback_stage
            ),
            "BlockBase": system.BASE,
            "ControlBits": self._spec["interface"]["control_bits"],
            "ReadCycles": timing.read_cycles,
            "WriteCycles": timing.write_cycles,
            "BeatCycles": timing.beat_cycles,
        }
        sources = [self._folder / path for path in self._spec["files"]["rtl"]]
        return rtl.simulator(parameters, sources, self._spec["interface"]["sram_banks"])

    def run(self, workload: Workload, functions: Sequence[str]) -> Outcome:
        """`functions` are those of all the kernels that it lists, which the model kept as calls too."""
        used = [at for at, each in enumerate(self._spec["members"]) if each["kernel"] in workload.kernels]
        handoffs = [self._handoffs[at] for at in used]
        with TemporaryDirectory(prefix="pqdse-ibex-") as name:
            software, hardware = Path(name, "software"), Path(name, "hardware")
            statics = [variable for each in handoffs for variable in static_variables(each)]
            objects = host_objects(workload, functions, Path(name), RV32IMC, variables=statics).outputs
            link(workload, objects, software, RV32IMC, [_IMAGE_BASE])
            _require_replaceable(workload, image := Image(software), handoffs)
            driver = self._driver(workload, used, Path(name, "driver"))
            flags = [_IMAGE_BASE, "-Wl,-e,pqdse_start", *_same_banks(image)]
            link(workload, [*objects, *driver], hardware, RV32IMC, flags)
            make_plain(hardware)

            names = _shared_variables(objects, handoffs)
            bench = MicrocontrollerBench(workload, workload.top, image, self._soc, ())
            bench.as_called(0)
            assert bench.process
            wanted = outputs_of(image, *bench.process, names)
            limit = _SLOWEST_INSTRUCTION * bench.executed + _SPARE_CYCLES
            command, pipe = rtl.command(self._simulator(), hardware, workload.top), subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as child:
                assert child.stdin
                assert child.stdout
                try:
                    machine = Machine(child.stdin, child.stdout)
                    found = self._serve(machine, workload, Image(hardware), names, limit)
                    measured = machine.stop()
                except PqdseError as error:
                    return Outcome(None, f"the program {error}")
                finally:
                    child.kill()
        cycles = measured.cycles / measured.calls if measured.calls else None
        return Outcome(cycles, "; ".join(differences(wanted, found)) or None)

    def _driver(self, workload: Workload, used: Sequence[int], folder: Path) -> list[Path]:
        saved = [*RV32IMC.argument_registers, RV32IMC.system_call_register]
        values = {
            "mailbox": MAILBOX,
            "doorbell": DOORBELL,
            "saved": saved,
            "failure": _FAILURE,
            "section": _SECTION,
        }
        folder.mkdir()
        (start := folder / "ibex-start.c").write_text(
            render_plain("system/ibex_start.c", **self._spec, **values)
        )
        flags = [f"-I{self._folder / system.DRIVER}", '-DPQDSE_WAIT()=__asm__ volatile("wfi")']
        (placing := folder / "section.h").write_text(f'#pragma clang section text="{_SECTION}"\n')
        flags += ["-include", str(placing)]
        flags += filter(ABI_FLAGS.count, own_flags(workload))
        sources = [start, *(self._folder / self._spec["files"]["driver"][at] for at in used)]
        return [compile_own(workload, source, folder, RV32IMC, flags) for source in sources]

    def _serve(self, machine: Machine, workload: Workload, image: Image, names: Names, limit: int) -> Outputs:
        """Answers the program's system calls until it exits."""
        isa, memory = RV32IMC, FlatMemory(machine, RV32IMC)
        machine.wait()
        linux = Linux(memory, isa.system_calls, workload.directory)
        stack = linux.start(STACK_END, workload.args, image.program_headers, image.program_header_count)
        machine.set(isa.stack_register, stack)
        try:
            while linux.status is None:
                machine.resume(limit)
                number, *arguments = map(machine.get, (isa.system_call_register, *isa.argument_registers))
                if number == _FAILURE:
                    handoff = self._handoffs[arguments[0]]
                    meaning = meaning_of(arguments[1], handoff).removesuffix(".")
                    raise PqdseError(f"got an error status from {handoff['kernel']}: {meaning}")
                machine.set(isa.argument_registers[0], linux.call(number, arguments))
        finally:
            linux.close_files()
        return outputs_of(image, memory, linux, names)


def _same_banks(software: Image) -> list[str]:
    """The driver would push the program's data into other banks than the model saw them in."""
    return [
        f"-Wl,--section-start={name}={address + number * _ROOM_FOR_DRIVER:#x}"
        for number, (name, address) in enumerate(software.data_sections.items(), 1)
    ]


def _require_replaceable(workload: Workload, image: Image, handoffs: Sequence[Json]) -> None:
    public = {each.name for each in (*image.functions, *image.variables) if not each.is_static}
    for handoff in handoffs:
        hidden = [each for each in static_variables(handoff) if each not in public]
        functions = handoff["entries"] or [handoff["function"]["name"]]
        hidden += [each for each in functions if each not in public and image.addresses_of(each)]
        if hidden:
            raise InputError(
                f"the driver of {handoff['kernel']} cannot be linked into '{workload.name}', because "
                f"'{hidden[0]}' is static, and another file uses that name too. Rename it."
            )


def _shared_variables(objects: Sequence[Path], handoffs: Sequence[Json]) -> Names:
    """The program's own, less those that only a kernel uses, which now live in the block."""
    inside = {
        c_name(memory["name"])
        for handoff in handoffs
        for memory in handoff["memories"]
        if memory["kind"] == "global" and all(each["array"] != memory["name"] for each in handoff["windows"])
    }
    variables = [each for path in objects for each in Image(path).variables if each.name]
    return [
        (each.name, each.is_static)
        for each in variables
        if not (each.is_static and c_name(each.name) in inside)
    ]
