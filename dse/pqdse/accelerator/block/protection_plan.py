"""What protection changes in a block's plan."""

from pqdse._engine import Program
from pqdse.accelerator.block.plan import Block, Moved, MovedWindow
from pqdse.accelerator.block.protection import Protection
from pqdse.accelerator.block.registers import Register
from pqdse.accelerator.block.windows import touched_bytes
from pqdse.base.errors import InputError


def _described(register: Register, protection: Protection) -> Register:
    notes = {
        "control": [
            (protection.zeroises, "Write 2 to zeroise, as soon as no call is under way."),
            (protection.recomputes, "Write 4 to raise the alarm."),
        ],
        "status": [
            (protection.detects, "Bit 5: the alarm, until a reset."),
            (protection.zeroises, "Bit 6: zeroised on command since the last start."),
            (protection.recomputes, "Bit 7: that was the first run; give the same call again."),
        ],
    }
    said = [note for applies, note in notes.get(register.role, ()) if applies]
    secret = register.role == "argument" and register.parameter in protection.secret_arguments
    return register._replace(
        description=" ".join([register.description, *said]), secret=register.secret or secret
    )


def _repeatable(moved: Moved, bus: str, program: Program) -> Moved:
    """Its words leave in the same bursts, however long the memory takes to answer."""

    def awaited(window: MovedWindow) -> MovedWindow:
        # What has been fetched is walked again on the way out, and on AXI even an empty burst is sent.
        touched = -(-touched_bytes(program.windows[window.number]) // window.word_bytes)
        return window._replace(certain=min(window.certain, touched if touched > window.before else 0))

    races = bus == "axi" and moved.fetches and moved.stored
    windows = tuple(map(awaited, moved.windows)) if races else moved.windows
    return moved._replace(windows=windows, early=False, follows=())


def _require_repeatable(block: Block, program: Program) -> None:
    """The first run must leave nothing behind that the second could read."""
    if block.cache or block.sram:
        raise InputError(
            "fault_detection recomputation holds back the first run's stores, and this core makes them "
            "in the caller's memory. Use `memory: dma`, or duplication."
        )
    if kept := [memory.name for array, memory in block.private if array in block.stateful]:
        raise InputError(
            f"fault_detection recomputation would update '{kept[0]}' twice, which lasts from call to call. "
            "Pass it as an argument, or use duplication."
        )


def protected(block: Block, protection: Protection, program: Program) -> Block:
    if protection.recomputes:
        _require_repeatable(block, program)
        block = block._replace(moved=tuple(_repeatable(each, block.bus, program) for each in block.moved))
    registers = tuple(_described(register, protection) for register in block.registers)
    return block._replace(registers=registers, protection=protection)
