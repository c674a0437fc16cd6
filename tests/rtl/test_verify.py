"""The random calls find hardware that is wrong beyond the trace, and say what they could not reach."""

import runpy
from pathlib import Path

import pytest

import pqdse
from pqdse.export.cosim.random_calls import Trial, random_calls
from pqdse.program.resolve import resolve_kernel

DMA = {"schedule": "static", "memory": "dma", "pipelining": True}
GENERATOR = runpy.run_path(str(Path(__file__).with_name("random_kernels.py")))
PROGRAM = """#include <stdint.h>
int f(uint16_t out[16], const uint16_t* in, int n, uint32_t mode) {{
  static uint8_t calls;
  calls++;
  {}
}}
int main(void) {{ static uint16_t out[16], in[16] = {{1, 2}}; return f(out, in, 4, 0) < 0; }}
"""
LOOP = "for (int i = 0; i < n && i < 16; i++)"


def written(folder, name, body):
    (folder / name).write_text(PROGRAM.format(body))
    return folder / name


@pytest.fixture(scope="module")
def handoff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verify")
    source = written(folder, "built.c", f"{LOOP} out[i] = in[i] + mode; return calls;")
    return folder / "out", pqdse.export_point(source, folder / "out", DMA, top="f")


# Each agrees with the hardware on main's call.
@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (f"{LOOP} out[i] = in[i] + (mode == 0xfeed5eed ? 0 : mode); return calls;", "of out is"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                (f"{LOOP} out[i] = (in[i] & 0x7fff) + mode; return calls;", "of out is"),
                (f"{LOOP} out[i] = in[i] + mode; return calls > 100 ? 0 : calls;", "the result is"),
                (
                    f"{LOOP} if ((out[i] ^ in[i] + mode) << 16 || i<4) out[i] = in[i] + mode; return calls;",
                    "it writes",
                ),
                (f"{LOOP} out[i] = in[i] + (out == in ? 1 : mode); return calls;", "but the C gives"),
                (
                    f"int rand(void); {LOOP} out[i] = in[i] + mode; if (n < 0) rand(); return calls;",
                    "left out",
                ),
            ]
        ),
    ],
)
def test_hardware_that_differs_from_the_c_is_found(handoff, tmp_path, body, fault):
    kernel = resolve_kernel([written(tmp_path, "built.c", body)], "f")
    found = random_calls(*handoff, kernel, Trial())
    assert len(found.traced_cycles) == 1
    assert fault in found.fault[0]
    assert any(line.startswith("mode = ") for line in found.fault)


@pytest.mark.slow
def test_a_read_through_null_in_a_valid_call_is_found_though_the_result_is_right(tmp_path):
    source = written(tmp_path, "k.c", "return in[0] + calls;")
    spec = pqdse.export_point(source, tmp_path / "out", DMA, top="f")
    careful = resolve_kernel([written(tmp_path, "k.c", "return (in ? in[0] : 0) + calls;")], "f")
    found = random_calls(tmp_path / "out", spec, careful, Trial(calls=1000))
    assert "it reads in, which is null" in found.fault[0]


def test_calls_keep_to_stated_ranges_and_unreached_code_is_named(tmp_path):
    body = f"""if (mode > 3) __builtin_unreachable();
      {LOOP} {{ __builtin_assume(in[i] < 3329); out[i] = in[i] << mode; }}
      if (n > 7 && (out[0] * 40503u ^ out[5] << 16) == 0x12345678)
        return 1;
      return 0;"""
    spec = pqdse.export_point(
        written(tmp_path, "k.c", body), tmp_path / "out", DMA, top="f", verify=True, seed=5
    )
    found = spec["verification"]
    assert (found["outputs_match"], found["unreached"], found["seed"]) == (True, ["k.c:8"], 5)
    assert found["random_calls"] >= 200
    assert found["rtl_cycles"] == found["model_cycles"] == spec["targets"]["cycles"]
    assert "k.c:8" in (tmp_path / "out" / "spec.md").read_text()


@pytest.mark.slow
def test_a_seed_gives_the_same_calls(handoff, tmp_path):
    kernel = resolve_kernel(
        [written(tmp_path, "built.c", f"{LOOP} out[i] = in[i] | mode; return calls;")], "f"
    )
    first, again, other = (random_calls(*handoff, kernel, Trial(seed=seed)).fault for seed in (7, 7, 8))
    assert first == again != other


@pytest.mark.slow
def test_too_few_calls_are_no_verification(tmp_path):
    source = tmp_path / "narrow.c"
    source.write_text(
        "int f(unsigned x) { if (x * 2654435761u >> 1 != 0) __builtin_unreachable(); return x; }\n"
        "int main(void) { return f(0); }\n"
    )
    with pytest.raises(pqdse.PqdseError, match="not verified: only 0 random calls"):
        pqdse.export_point(source, tmp_path / "out", DMA, top="f", verify=True)


@pytest.mark.slow
def test_loads_that_are_never_used_may_reach_far_past_the_hardwares_array(tmp_path):
    (source := tmp_path / "f.c").write_text(
        "long f(const long v[200]) {\n"
        "  long sum = v[0] * v[1];\n"
        "  for (int i = 0; i < 200; i++) sum ^= v[i] - v[i];\n"
        "  return sum;\n}\n"
        "int main(void) { static long v[200]; return f(v); }\n"
    )
    spec = pqdse.export_point(source, tmp_path / "out", DMA, top="f", verify=True)
    assert (spec["windows"][0]["bytes"], spec["verification"]["outputs_match"]) == (16, True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(21), 53, 75, 223, 1094, 1212, 1766])
def test_random_kernels_match_their_c_on_calls_that_were_not_traced(seed, tmp_path):
    found = GENERATOR["check"](seed, tmp_path)
    assert found["outcome"] == "right", found["reason"]
