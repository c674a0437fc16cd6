"""Thumb-2 on a Cortex-M4. dse/host/isa/thumb decodes and times it."""

from pqdse import _host
from pqdse.host.instruction_set import InstructionSet
from pqdse.host.linux import SystemCalls

THUMB2 = InstructionSet(
    name="Thumb-2 (ARMv7E-M)",
    elf_machine="EM_ARM",
    presets=("iot",),
    breakpoint="bkpt",
    make_core=lambda _, layout: _host.cortex_m4(layout),
    is_wide=lambda halfword: halfword >= 0xE800,
    clang_flags=(
        "--target=thumbv7em-linux-musleabi",
        "-mcpu=cortex-m4",
        "-mfpu=fpv4-sp-d16",
        "-mfloat-abi=softfp",
    ),
    headers=("arm-linux-musl", "arm-linux-any"),
    zig_target="thumb-linux-musleabi",
    zig_cpu="cortex_m4",
    library=(),
    parameter_registers=range(4),
    aligns_pairs=True,
    stack_register=13,
    thread_register=25,  # kThreadPointer
    argument_registers=(0, 1, 2, 3, 4, 5),
    system_call_register=7,
    system_calls=SystemCalls.of(
        word_bytes=4,
        exit=[1, 248],
        read=[3],
        write=[4],
        open_file=[5],
        close=[6],
        abort=[37, 238, 268],
        set_break=[45],
        unmap=[91],
        name_system=[122],
        seek_far=[140],
        read_pieces=[145],
        write_pieces=[146],
        map_pages=[192],
        open_at=[322],
        get_random=[384],
        stat_extended=[397],
        clock_time=[403],
        set_thread_pointer=[0xF0005],
        new_process=[2, 11, 120, 190, 435],
        succeed=[20, 43, 64, 125, 162, 174, 175, 199, 200, 201, 202, 220, 221, 224, 240, 256, 265, 407],
        no_terminal=[54],
        no_memory=[163],
        no_file=[85],
        not_implemented=[77, 116, 369],
    ),
)
