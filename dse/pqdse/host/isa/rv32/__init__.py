"""RV32IMC on Ibex. dse/host/isa/rv32 decodes and times it."""

from pathlib import Path

from pqdse import _host
from pqdse.host.instruction_set import InstructionSet
from pqdse.host.linux import SystemCalls
from pqdse.soc.host import Ibex


def _make_core(core: Ibex, layout: _host.Layout) -> _host.Microcontroller:
    return _host.ibex(layout, core.multiplier == "single-cycle", core.branch_target_alu, core.writeback_stage)


RV32IMC = InstructionSet(
    name="RV32IMC",
    elf_machine="EM_RISCV",
    presets=("ibex", "ibex-fast"),
    breakpoint="ebreak",
    make_core=_make_core,
    is_wide=lambda halfword: halfword & 3 == 3,
    clang_flags=("--target=riscv32-linux-musl", "-march=rv32imc", "-mabi=ilp32"),
    headers=("riscv32-linux-musl", "riscv-linux-any"),
    zig_target="riscv32-linux-musl",
    # The library's locks do not assemble without lr and sc. They run as a plain load and store.
    zig_cpu="generic_rv32+m+c+zalrsc",
    library=(Path(__file__).with_name("memcpy.c"),),
    parameter_registers=range(10, 18),
    aligns_pairs=False,
    stack_register=2,
    thread_register=4,
    argument_registers=(10, 11, 12, 13, 14, 15),
    system_call_register=17,
    system_calls=SystemCalls.of(
        word_bytes=4,
        open_at=[56],
        close=[57],
        seek_far=[62],
        read=[63],
        write=[64],
        read_pieces=[65],
        write_pieces=[66],
        exit=[93, 94],
        abort=[129, 130, 131],
        name_system=[160],
        set_break=[214],
        unmap=[215],
        map_pages=[222],
        get_random=[278],
        stat_extended=[291],
        clock_time=[403],
        new_process=[220, 221, 435],
        succeed=[25, 96, 134, 135, 153, 172, 173, 174, 175, 176, 177, 178, 226, 233, 407, 422],
        no_terminal=[29],
        no_memory=[216],
        no_file=[78],
        not_implemented=[165, 179, 261],
    ),
)
