"""The values that `advise` lets a search try. The first of each parameter gives the smallest design."""

from pqdse._engine import SramDesign, Trace
from pqdse.accelerator.native_design import array_memories
from pqdse.design.parameters import Value
from pqdse.design.point import Point
from pqdse.explore.search.loops import LoopWork, loop_work
from pqdse.soc.preset import Soc

Axes = dict[str, list[Value]]

MOST_LANES = 16
MOST_UNROLLED = 32  # the longest loop that is tried with a lane for every iteration
MOST_LOOPS, MOST_ARRAYS = 32, 8
LEAST_SHARE = 0.002
_FAST_CLOCK_NS = 2  # beside a host that is faster than the mover can be


def common_axes(soc: Soc, given: Axes) -> Axes:
    """`given` are the user's, which stand."""
    # Shares of a secret must not meet on one port, and a repeated call must find its inputs unchanged.
    is_masked = any(given.get("masking", ()))
    is_private = is_masked or given.get("fault_detection") == ["recomputation"]
    memory = given.get("memory") or ["dma" if is_private else soc.offload.memory]
    widths: list[Value] = [
        each for each in (8, 16) if each <= soc.offload.sram_banks * SramDesign.WORD_BYTES // 2
    ]
    sram: Axes = {"shared_ports": [1, 2, 4, 8], "shared_width": widths or [4]}
    return {
        "schedule": ["static"],
        "clock_ns": [max(soc.host.cycle_ns, _FAST_CLOCK_NS)],
        "pipelining": [True],
        "memory": memory,
        **(sram if "shared" in memory else {}),
        "scratchpad_ports": [1, 2],
        **({} if is_masked else {"operators": [1, 2, 4, 64]}),
        **given,
    }


def _lanes(loop: LoopWork) -> list[Value]:
    powers = {1 << power for power in range(MOST_LANES.bit_length()) if 1 << power <= loop.mean_trips}
    return [*sorted(powers | {1} | ({loop.trips} if 0 < loop.trips <= MOST_UNROLLED else set()))]


def own_axes(trace: Trace, smallest: Point) -> tuple[Axes, dict[str, str]]:
    """Lanes for the loops that take time and can have them, and banks for the arrays that those reach.

    Each loop has a note that says where it is.
    """
    work = loop_work(trace)
    short = {loop.label for loop in work if 0 < loop.trips <= MOST_UNROLLED}
    loops = [loop for loop in work if loop.share >= LEAST_SHARE and loop.inner <= short and not loop.calls]
    loops = [loop for loop in loops if len(_lanes(loop)) > 1][:MOST_LOOPS]
    axes = {f"unroll.{loop.label}": _lanes(loop) for loop in loops}
    arrays = trace.program.arrays
    kinds = dict(zip((each.name for each in arrays), array_memories(arrays, smallest), strict=True))
    reached = dict.fromkeys(name for loop in loops for name in sorted(loop.arrays) if kinds[name] != "shared")
    for array in list(reached)[:MOST_ARRAYS]:
        axes |= {f"banks.{array}": [1, 2, 4, 8, 16], f"bank_map.{array}": ["cyclic", "xor"]}
        if smallest["memory"] == "shared":
            axes[f"memory.{array}"] = ["shared", "dma"]  # which gives a local or a table banks of its own
    return axes, {
        f"unroll.{loop.label}": f"{loop.place}, about {loop.share:.1%} of the work" for loop in loops
    }
