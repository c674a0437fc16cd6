"""A program on a microcontroller: a bare-metal ELF file as it is, or C that was linked with our C library."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from pqdse import _host
from pqdse._host import Stop
from pqdse.base.errors import InputError
from pqdse.host.bench import Bench, Deadline, report
from pqdse.host.image import Image, is_elf
from pqdse.host.instruction_set import InstructionSet
from pqdse.host.isa import MICROCONTROLLERS
from pqdse.host.linux import Linux
from pqdse.host.record import Call, Execution, OffloadSample
from pqdse.program.kernel import Kernel, Workload
from pqdse.soc.preset import Soc

# Far from where linker scripts put code and data. Start-up code usually sets its own.
STACK_END = 0xD000_0000
_LONGEST_ROW = 256  # bytes, of the SRAM with the most banks
_MAX_CODE_BYTES = 16 << 20
_INSTRUCTIONS_BETWEEN_CHECKS = 20_000_000


def elf_of(program: Kernel | Workload) -> Path | None:
    """The program's file, if it is given already built."""
    path = program.directory / program.sources[0]
    if not (path.is_file() and is_elf(path)):
        return None
    if len(program.sources) > 1 or program.cflags or program.args:
        raise InputError(
            f"{path} is an ELF file, which stands alone: give it no other files, cflags or args."
        )
    return path


def bare_metal_image(path: Path, soc: Soc) -> Image:
    image, host = Image(path), MICROCONTROLLERS.get(soc.host.core.kind)
    known = {isa.elf_machine: isa for isa in MICROCONTROLLERS.values()}
    isa = known.get(image.machine) if image.bits == 32 and image.is_little_endian else None
    is_arm_state = any(label.name.startswith("$a") and label.address == image.entry for label in image.labels)
    if isa is None or is_arm_state:
        order = "" if image.is_little_endian else "big-endian "
        found = f"{image.bits}-bit {order}{image.machine.removeprefix('EM_')}"
        cures = " or for ".join(f"{each.name} with --soc {each.presets[0]}" for each in known.values())
        raise InputError(
            f"{path} is for another instruction set: {found}{' (A32)' if is_arm_state else ''}. "
            f"Build it for {cures}, or give its C files."
        )
    if isa is not host:
        raise InputError(
            f"{path} is for another instruction set: it has {isa.name} code, and the host of "
            f"'{soc.name}' runs {host.name if host else 'x86-64'}. Use --soc {' or '.join(isa.presets)}."
        )
    if not image.is_static_executable:
        raise InputError(f"{path} is an object file or needs a dynamic loader. Link it with -static -no-pie.")
    if not image.functions:
        raise InputError(f"{path} has no symbols, so its functions cannot be found. Do not strip it.")
    if sum(len(each.content) for each in image.segments if each.executable) > _MAX_CODE_BYTES:
        raise InputError(f"{path} has more than {_MAX_CODE_BYTES >> 20} MB of code, which is the limit.")
    return image


class Core(Protocol):
    def read(self, address: int, size: int, /) -> bytes: ...
    def write(self, address: int, data: bytes, /) -> None: ...
    def clear(self, address: int, size: int, /) -> None: ...
    def set(self, register: int, value: int, /) -> None: ...


class FlatMemory:
    heap = 0x4000_0000
    mappings = range(0x5000_0000, 0xC000_0000)
    mappable_bytes = len(mappings)

    def __init__(self, core: Core, isa: InstructionSet) -> None:
        self._core, self._isa = core, isa

    def read(self, address: int, size: int) -> bytes:
        return self._core.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        self._core.write(address, data)

    def map(self, address: int, size: int) -> None:
        """There is RAM at every address."""

    def unmap(self, address: int, size: int) -> None:
        self._core.clear(address, size)

    def set_thread_pointer(self, address: int) -> None:
        self._core.set(self._isa.thread_register, address)


class MicrocontrollerBench(Bench):
    instructions_for_seeds = 4_000_000_000

    def __init__(
        self, program: Kernel | Workload, top: str, image: Image, soc: Soc, kernels: Sequence[str]
    ) -> None:
        super().__init__(program, top, image, soc, kernels)
        self._isa = MICROCONTROLLERS[soc.host.core.kind]
        self._is_bare = elf_of(program) is not None
        self.process: tuple[FlatMemory, Linux] | None = None  # as the last run of a C program left it

    def as_called(self, seed: int) -> Execution:
        image, isa, core = self._image, self._isa, self._loaded_core()
        linux, stack = None, STACK_END
        if not self._is_bare:
            linux = Linux(memory := FlatMemory(core, isa), isa.system_calls, self._program.directory, seed)
            self.process = memory, linux
            stack = linux.start(stack, self._program.args, image.program_headers, image.program_header_count)
        core.set(isa.stack_register, stack)
        core.start(image.entry, stack)
        try:
            system_calls = self._run(core, linux)
        except (InputError, _host.Fault) as error:
            cause, *cure = str(error).split(". ", 1)
            event = ". ".join([f"{cause} (in {image.name_at(core.function)})", *cure])
            if self._is_bare and cause.startswith("never ends"):
                event += f". End it with {isa.breakpoint}"
            raise InputError(report(self._program, event, linux)) from None
        finally:
            if linux:
                linux.close_files()
        core.finish()
        self.executed += core.instructions
        contexts = self._named(core.contexts)
        called = {each.function for each in contexts if each.calls}
        offloads = {name: self._sample(core, at) for name, at in self._kernels.items() if name in called}
        execution = Execution(contexts, offloads, system_calls, [*core.call_cycles.items()])
        return self._ended(execution, linux)

    def _sample(self, core: _host.Microcontroller, function: int) -> OffloadSample:
        """With no cache and no address translation, all that matters is in which banks its arrays start."""
        numbers = self._isa.parameter_registers
        calls = Counter(
            tuple(each[at] % _LONGEST_ROW for at in numbers) for each in core.registers_at_calls(function)
        )
        variables = {each.name: each.address for each in self._image.variables}
        return OffloadSample(0, [Call(times, words, ()) for words, times in calls.items()], variables, [])

    def _loaded_core(self) -> _host.Microcontroller:
        image = self._image
        code = [_host.Span(each.address, len(each.content)) for each in image.segments if each.executable]
        functions = {*image.entries, self._top, *self._kernels.values()}
        layout = _host.Layout(code, functions, self._top, has_system=not self._is_bare)
        core = self._isa.make_core(self._soc.host.core, layout)
        for function in self._kernels.values():
            core.watch(function)
        for segment in image.segments:
            core.write(segment.load_address, segment.content)
        for segment in image.segments:
            core.write(segment.address, segment.content)
        return core

    def _run(self, core: _host.Microcontroller, linux: Linux | None) -> int:
        """Returns how many system calls were made while timed."""
        isa, deadline, system_calls = self._isa, Deadline(self._program), 0
        while not linux or linux.status is None:
            stop = core.run(_INSTRUCTIONS_BETWEEN_CHECKS)
            deadline.check()
            if stop == Stop.system_call and linux:
                system_calls += core.is_timing
                arguments = [*map(core.get, isa.argument_registers)]
                core.set(isa.argument_registers[0], linux.call(core.get(isa.system_call_register), arguments))
            elif stop == Stop.breakpoint and not linux:
                break
            elif stop != Stop.paused:
                raise InputError(self._cause(stop, core))
        return system_calls

    def _cause(self, stop: Stop, core: _host.Microcontroller) -> str:
        if stop == Stop.breakpoint:
            return "crashed on a trap"
        if stop == Stop.asleep:
            return "never ends: it sleeps until an interrupt, and there are no devices"
        if stop == Stop.outside_code:
            ending = "never ends" if self._is_bare else "crashed"
            return f"{ending}: it went to {core.pc:#x}, where it has no code"
        first = core.read(core.pc, 2)
        encoding = core.read(core.pc, 4) if self._isa.is_wide(int.from_bytes(first, "little")) else first
        return (
            f"stopped at an unknown instruction, the bytes {encoding.hex(' ')} at {core.pc:#x}. The host "
            f"runs only {self._isa.name}, with no traps or system calls: check -march and -mcpu"
        )
