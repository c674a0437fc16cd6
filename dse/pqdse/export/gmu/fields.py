"""Which of a kernel's arrays and scalars travel on which stream, and in what order."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pqdse._engine import Program
from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.block.plan import Block, Moved
from pqdse.accelerator.block.registers import Register
from pqdse.accelerator.constant_time import resolve_secrets
from pqdse.base.errors import InputError, suggest
from pqdse.export.rtl_files import core_settings
from pqdse.program.kernel import Kernel

STREAMS = ("secret", "public", "random")  # in the order in which a call reads them


class Field(NamedTuple):
    subject: Moved | Register
    symbol: str
    inward: bool
    stream: str
    size: int  # in bytes
    word_bytes: int
    is_last: bool = False  # on its stream

    @property
    def port(self) -> str:
        return f"{self.stream[0]}d{'i' if self.inward else 'o'}"


def streamed(block: Block) -> Block:
    """Arrays come and go whole, a word a cycle. Only an output needs flags, for the words left unwritten."""
    if block.cache or block.sram:
        raise InputError("the GMU interface has no port to a memory. Add `--set memory=scratchpad`.")
    if any(register.share is not None for register in block.registers):
        raise InputError("the GMU interface carries no shares. Set masking=0, or leave out --interface.")
    if block.protection.detects:
        raise InputError(
            f"the GMU interface has no fault_detection {block.protection.fault_detection}. "
            "Add `--set fault_detection=none`, or leave out --interface."
        )
    moved = (each._replace(group=1, flagged=each.flagged and not each.fetches) for each in block.moved)
    return block._replace(moved=tuple(moved))


def _subjects(delivery: Delivery, program: Program) -> Iterator[tuple[Moved | Register, set[str]]]:
    """With the names that each has in the C."""
    windows, parameters = program.windows, program.functions[0].parameters
    for each in delivery.block.moved:
        yield each, {each.memory.name, *(windows[window.number].name for window in each.windows)}
    for _, register in core_settings(delivery):
        assert register.parameter is not None
        yield register, {parameters[register.parameter].name} if register.role == "argument" else set()
    yield from ((each, {"return"}) for each in delivery.block.registers if each.role == "result")


def _check(asked: Mapping[str, str], names: set[str]) -> None:
    for name, stream in asked.items():
        if name not in names:
            raise InputError(
                f"--streams: nothing that the hardware moves is named '{name}'. {suggest(name, names)}"
            )
        if stream not in STREAMS:
            raise InputError(
                f"--streams: {name} cannot be {stream!r}. Write {name}=public, secret or random."
            )


def _field(subject: Moved | Register, stream: str, *, inward: bool) -> Field:
    if isinstance(subject, Moved):
        memory = subject.memory
        return Field(
            subject, subject.symbol, inward, stream, memory.words * memory.word_bytes, memory.word_bytes
        )
    size = 1 << ((subject.bits - 1) // 8).bit_length()
    return Field(subject, subject.name, inward, stream, size, size)


def fields_of(delivery: Delivery, kernel: Kernel, asked: Mapping[str, str]) -> list[Field]:
    """`asked` gives streams by name. Once any input is not public, every output is secret unless named."""
    program = delivery.design.analysis.code.program
    subjects = list(_subjects(delivery, program))
    _check(asked, set().union(*(names for _, names in subjects)))
    secret_arrays = resolve_secrets(kernel, program)[0]
    inputs, outputs = [], []
    for subject, names in subjects:
        named = {asked[name] for name in names if name in asked}
        if len(named) > 1:
            raise InputError(f"--streams: {' and '.join(sorted(names))} are one array. Give them one stream.")
        if isinstance(subject, Moved):
            comes, leaves, secret = subject.fetches, subject.stored, subject.array in secret_arrays
        else:
            comes, leaves, secret = subject.role != "result", subject.role == "result", subject.secret
        if comes:
            inputs.append(_field(subject, min(named, default="secret" if secret else "public"), inward=True))
        elif "random" in named:
            raise InputError(f"--streams: {min(names)} is only an output, so it is public or secret.")
        if leaves:
            outputs.append((subject, named))
    hides = bool(kernel.secrets) or any(each.stream != "public" for each in inputs)
    fields = sorted(inputs, key=lambda each: STREAMS.index(each.stream))
    for subject, named in outputs:
        is_public = "public" in named or not (named or hides)
        fields.append(_field(subject, "public" if is_public else "secret", inward=False))
    last = {each.port: number for number, each in enumerate(fields)}
    return [each._replace(is_last=last[each.port] == number) for number, each in enumerate(fields)]
