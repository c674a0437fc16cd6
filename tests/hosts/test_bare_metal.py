"""`profile` on ELF files: the times of each core's documentation, and programs that cannot be timed."""

import json

import pytest

import pqdse
from pqdse.base.errors import InputError

# The body of a function without its return, and its cycles on `ibex` and `ibex-fast`.
IBEX = [
    ("add a0, a0, a1; lw a2, 0(sp); sw a0, 0(sp)", 1 + 2 + 2, 3),
    ("lw a0, 0(sp); add a1, a1, a0", 2 + 1, 1 + 2),
    ("lw a0, 1(sp); lh a0, 1(sp); sh a1, 3(sp)", 3 + 2 + 3, 2 + 1 + 2),
    ("mul a0, a0, a1; mulh a0, a0, a1", 3 + 4, 1 + 2),
    ("li a1, 3; div a0, a0, a1; rem a0, a0, zero", 1 + 37 + 2, 1 + 37 + 2),
    ("bne a0, a0, 1f; beq a0, a0, 1f; 1: xori a0, a0, 99", 1 + 3 + 1, 1 + 2 + 1),
    ("c.j 1f; 1: xori a0, a0, 99", 2 + 2, 2 + 2),  # the target straddles two words
]
CORTEX_M4 = [
    ("add.w r0, r0, r1; mla r0, r1, r2, r0; smlal r0, r1, r2, r3; smlad r0, r1, r2, r0", 4),
    ("ldr r0, [sp]; ldr r1, [sp, #4]; ldr r2, [sp, #8]; str r2, [sp]", 2 + 1 + 1 + 0),
    ("str r0, [sp]; str r0, [sp, #4]; ldr r1, [sp]", 1 + 2 + 2),
    ("ldr r1, [r0], #4; ldr r2, [r3], #4; ldr r2, [r3], #4", 2 + 1 + 2),
    ("adds r0, r1; .rept 5; eor.w r0, r1; .endr", 1 + 5 + 1),  # the prefetcher runs dry once
    ("ldr r0, [sp]; ldr r1, [r0]", 2 + 2),
    ("adds r0, #4; ldr r1, [r0]", 1 + 1 + 2),
    ("push {r4-r7}; pop {r4-r7}; ldrd r0, r1, [sp]", 5 + 5 + 3),
    ("cmp r0, r0; ite ne; movne r0, #1; moveq r0, #2", 1 + 0 + 1 + 1),
    ("cmp r0, r0; bne 1f; beq 1f; nop; 1: nop", 1 + 1 + 2 + 1),
    ("mvn r0, #0; movs r1, #1; udiv r2, r0, r1; udiv r2, r1, r0", 1 + 1 + 12 + 2),
    ("vmov s0, r0; vdiv.f32 s0, s0, s1; vmov r0, r1, d0", 1 + 14 + 2),
]


@pytest.mark.parametrize(("body", "small", "fast"), IBEX)
def test_ibex_takes_the_cycles_of_its_pipeline(elf, body, small, fast):
    path = elf("ibex", f"{body}; ret")
    found = [pqdse.profile(path, top="f", soc=soc).host_cycles for soc in ("ibex", "ibex-fast")]
    assert found == [small + 2, fast + 2]


@pytest.mark.parametrize(("body", "cycles"), CORTEX_M4)
def test_the_cortex_m4_takes_the_cycles_of_its_documentation(elf, body, cycles):
    assert pqdse.profile(elf("iot", f"{body}; bx lr"), top="f", soc="iot").host_cycles == cycles + 3


def test_calls_are_followed_through_tails_and_give_a_mean(cli, elf, tmp_path):
    body = """mv s0, ra; li a0, 1; jal g; li a0, 5; jal g; jr s0
    .p2align 2; .globl h; g: addi a0, a0, -1; bnez a0, g; j h; .p2align 2; h: ret"""
    done = cli("profile", elf("ibex", body), "--top", "g", "--soc", "ibex", "--json", cwd=tmp_path)
    found = json.loads(done.stdout)
    # Each pass takes 4 cycles but the last, which takes 2. Then come a jump and a return.
    assert (found["spread"]["least"], found["host_cycles"], found["spread"]["most"]) == (6, 14, 22)
    assert {row["function"]: row["calls"] for row in found["functions"]} == {"g": 1, "h": 1}


@pytest.mark.parametrize(
    ("soc", "body", "complaint"),
    [
        ("ibex", ".word 0x40b57533; ret", "unknown instruction, the bytes 33 75 b5 40 .* RV32IMC"),  # andn
        ("ibex", ".word 0x1005252f; ret", "unknown instruction"),  # lr.w
        ("ibex", "ecall; ret", "unknown instruction"),
        ("iot", ".inst.w 0xee310b02; bx lr", "unknown instruction, the bytes 31 ee 02 0b"),  # vadd.f64
        (
            "ibex",
            "1: addi a0, a0, 1; jal g; j 1b; g: beqz a0, 2f; sw a0, 0(sp); 2: ret",
            "loop that has no way out",
        ),
        ("iot", "1: adds r0, #1; str r0, [sp]; b 1b", r"no way out \(in f\). End it with bkpt"),
        ("ibex", "1: lw a0, 64(zero); sw ra, 0(sp); beqz a0, 1b; ret", "waits for a change"),
        ("iot", "wfi; bx lr", "sleeps until an interrupt"),
        ("iot", "push {lr}; bl f; pop {pc}", "recurses without end"),
        ("ibex", "jr zero", "went to 0x0, where it has no code"),
        ("iot", "movs r0, #2; ldm r0!, {r1, r2}; bx lr", "unaligned"),
        ("ibex", "1: sw a0, 0(a1); addi a0, a0, 1; bgeu a0, zero, 1b; ret", "still running .* after 0.3 s"),
    ],
)
def test_a_program_that_cannot_be_timed_says_why(elf, monkeypatch, soc, body, complaint):
    if "still running" in complaint:
        monkeypatch.setenv("PQDSE_TIME_LIMIT", "0.3")
    with pytest.raises(InputError, match=complaint):
        pqdse.profile(elf(soc, body), top="f", soc=soc)


def test_a_long_loop_that_counts_in_memory_is_not_taken_for_endless(elf):
    body = (
        """li a1, 5000000; 1: lw a0, 0(sp); addi a0, a0, 1; sw a0, 0(sp); sltu a0, a0, a1; bnez a0, 1b; ret"""
    )
    assert pqdse.profile(elf("ibex", body), top="f", soc="ibex").instructions == 2 + 5 * 5_000_000 + 1


def test_a_file_that_the_host_cannot_run_is_refused(elf, tmp_path):
    good = elf("ibex", "ret")
    (tmp_path / "cut.elf").write_bytes(good.read_bytes()[:300])
    a32 = elf(
        "iot", "bx lr", ["--target=armv7a-none-eabi", "-mcpu=cortex-a8"], ".globl _start\n_start: bl f\n"
    )
    for path, soc, complaint in [
        (good, "iot", "RV32IMC code.*Use --soc ibex or ibex-fast"),
        (good, "paper", "runs x86-64. Use --soc ibex"),
        (elf("iot", "bx lr"), "ibex", "Use --soc iot"),
        (
            elf("ibex", "ret", ["--target=riscv64", "-march=rv64imc"]),
            "ibex",
            "another instruction set: 64-bit RISCV",
        ),
        (a32, "iot", r"ARM \(A32\)"),
        ("/bin/true", "ibex", "64-bit X86_64"),
        (good.with_suffix(".s.o"), "ibex", "object file"),
        (tmp_path / "cut.elf", "ibex", "damaged"),
    ]:
        with pytest.raises(InputError, match=complaint):
            pqdse.profile(path, top="f", soc=soc)
    with pytest.raises(InputError, match=f"{good.name} has no function 'ff'"):
        pqdse.profile(good, top="ff", soc="ibex")


@pytest.mark.slow
def test_a_flame_graph_replaces_only_its_own_file(cli, elf, tmp_path):
    command = [
        "profile",
        elf("ibex", "ret"),
        "--top",
        "f",
        "--json",
        "--flame-graph",
        tmp_path / "f.svg",
        "--soc",
    ]
    cli(*command, "ibex")
    cli(*command, "ibex-fast")
    (tmp_path / "f.svg").write_text("mine")
    assert "would be lost" in cli(*command, "ibex", check=False).stderr
    assert (tmp_path / "f.svg").read_text() == "mine"


def test_a_preset_changes_one_of_ibexs_parameters_and_takes_no_cache(elf, tmp_path):
    (preset := tmp_path / "mine.yaml").write_text("extends: ibex\nhost: {core: {multiplier: single-cycle}}")
    assert (
        pqdse.profile(elf("ibex", "mul a0, a0, a0; lw a0, 0(sp); ret"), top="f", soc=preset).host_cycles == 5
    )
    preset.write_text("extends: ibex\nhost: {line_bytes: 64}")
    with pytest.raises(InputError, match=r"line 2: .*takes no 'line_bytes'"):
        pqdse.profile("keccak", soc=preset)
