"""The constant-time check."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pqdse
from pqdse.accelerator.constant_time import Leaks
from pqdse.base.errors import InputError
from pqdse.design.point import make_point
from pqdse.program.catalog import bundled_kernel, kernel_names
from pqdse.program.traces import load_trace
from pqdse.results.picks import picks

MAIN = """
int main(void) {
  static int key[8] = {3, 1, 4, 1, 5, 2, 6, 7}, data[8] = {2, 7, 1, 0, 2, 3, 1, 5}, out[8];
  hidden = data[3] + 1;
  for (int i = 0; i < 2; i++) f(key, data, out, 5 + i);
}"""
ONE_BANK = {"memory": "scratchpad", "schedule": "static"}


@pytest.fixture(scope="module")
def program(c_kernel):
    def write(body, secrets=("key",), helpers="", out="volatile int"):
        head = f"int hidden, kept; {helpers} void f(int *key, int *data, {out} *out, int n) {{"
        return c_kernel(head + body + "}" + MAIN, secrets=secrets)

    return write


def found(kernel, inline=True):
    rows = Leaks(kernel, load_trace(kernel, inline=inline)).rows()
    return {(row["leak"], int(row["source"].partition(":")[2]), row["array"]) for row in rows}


def marked(kernel):
    """What the comments of the kernel's source say is found."""
    lines = enumerate(Path(kernel.sources[0]).read_text().splitlines(), 1)
    marks = ((number, re.search(r"// (branch|load|store|division) ?(\w+)?", line)) for number, line in lines)
    return {(mark[1], number, mark[2]) for number, mark in marks if mark}


CASES = {
    "casts, a branch and both kinds of address": """
        if ((float)(char)key[0] > 1.5f) out[0] = 1;  // branch
        out[1] = data[key[1] & 7];                   // load data
        out[key[2] & 7] = 0;                         // store out
        if (data[0] > 1) out[data[1] & 7] = key[0];
    """,
    "a select is no branch, but passes the secret on": """
        int chosen = key[0] > 2 ? 3 : 6;
        out[0] = chosen;
        out[1] = data[chosen];  // load data
    """,
    "memory keeps a secret until it is overwritten": """
        out[0] = key[0], out[1] = data[0], out[2] = key[0], out[2] = 1;
        if (out[1] + out[2]) out[3] = 1;
        if (((volatile char *)out)[1]) out[4] = 1;  // branch
        ((volatile char *)out)[0] = 0;
        if (((volatile char *)out)[0]) out[5] = 1;
        if (out[0]) out[6] = 1;  // branch
    """,
    "a secret address taints what is loaded and the whole array stored to": """
        int looked_up = data[key[0] & 7];  // load data
        if (looked_up) out[0] = 1;         // branch
        out[key[1] & 1] = 0;               // store out
        if (out[7]) out[6] = 1;            // branch
    """,
    "a loop passes a secret on one step at a time": """
        int a = key[0], b = 0, c = 0;
        for (int i = 0; i < 2; i++) { out[0] = c; c = b; b = a; a = data[i]; }
        out[1] = data[a & 7];
        out[2] = data[c & 7];  // load data
    """,
    "a global keeps a secret for the next call": """
        if (kept) out[0] = 1;  // branch
        kept = key[0];
    """,
    "a path that main does not take": """
        if (n > 100) {
          for (int i = 0; i < 8 && key[i]; i++) out[i] = 1;  // branch
          out[0] = data[key[0] & 7];                         // load data
        }
    """,
    "a divider": """
        out[0] = key[0] / 3329;  // division
        out[1] = data[0] % n + key[1];
    """,
    "a switch": """
        switch (key[0]) {  // branch
          case 1: out[0] = 1; break;
          case 3: out[1] = 1, out[2] = 1; break;
          case 9: out[3] = data[0]; out[4] = 1; out[5] = 1; break;
        }
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_exactly_the_marked_lines_leak(program, case):
    kernel = program(CASES[case])
    assert found(kernel) == marked(kernel)


@pytest.mark.parametrize("inline", [False, True])
def test_each_call_has_its_own_arguments_and_result(program, inline):
    body = """
        out[0] = data[mix(key[0], n) & 7];  // load data
        out[1] = data[mix(data[0], n) & 7];
    """
    kernel = program(body, helpers="__attribute__((noinline)) int mix(int a, int b) { return a * b + 1; }")
    assert found(kernel, inline) == marked(kernel)


@pytest.mark.parametrize(("secret", "expected"), [("n", "branch"), ("hidden", "load"), ("key", None)])
def test_a_scalar_or_a_global_can_be_the_secret(program, secret, expected):
    kernel = program("if (n & 1) out[0] = key[0]; out[1] = data[hidden & 7];", (secret,))
    assert [leak for leak, *_ in found(kernel)] == ([expected] if expected else [])


@settings(max_examples=6)
@given(st.lists(st.tuples(*[st.integers(0, 7)] * 3), min_size=4, max_size=12))
def test_random_moves_leak_where_a_plain_model_says(program, moves):
    secret = {0}
    body = "\nout[0] = key[0];" + "".join(f"out[{i}] = data[{i}];" for i in range(1, 8))
    for target, a, b in moves:
        body += f"\nout[{target}] = out[{a}] * 3 + out[{b}];"
        secret = secret | {target} if secret & {a, b} else secret - {target}
    for i in range(8):
        body += f"\nkept = kept * 3 + data[out[{i}] & 7];" + ("  // load data" if i in secret else "")
    kernel = program(body + "\n")
    assert found(kernel) == marked(kernel)


def test_a_secret_that_names_nothing_or_a_constant_is_refused(program):
    with pytest.raises(InputError, match=r"'keys' is no parameter of f.*Did you mean 'key'"):
        found(program("out[0] = key[0];", ("keys",)))
    with pytest.raises(InputError, match="'fixed' is a constant"):
        found(program("out[0] = fixed[n];", ("fixed",), "static const int fixed[8] = {1, 9, 4, 7, 2, 8, 3};"))


def test_what_a_secret_struct_points_to_is_secret(c_kernel):
    code = """struct context { int *key; };
        int f(struct context *c, int *data) { return data[*c->key & 3]; }  // load data
        int main(void) { int key = 1, data[4] = {0}; f(&(struct context){&key}, data); }"""
    kernel = c_kernel(code, secrets=("c",))
    assert found(kernel) == marked(kernel)


def test_a_secret_choice_of_array_is_never_constant_time(program):
    kernel = program("out[0] = (key[0] & 1 ? data : key)[n];")
    assert Leaks(kernel, load_trace(kernel, inline=True)).constant_time(make_point(ONE_BANK)) is False


def test_table_based_aes_needs_a_fixed_schedule_and_its_tables_in_single_banks():
    kernel = bundled_kernel("aes128")
    leaks = Leaks(kernel, load_trace(kernel, inline=True))
    changes = [{}, {"banks.blocks": 4}, {"memory": "dma"}, {"banks.table2": 2}, {"schedule": "dataflow"}]
    verdicts = [leaks.constant_time(make_point(ONE_BANK | change)) for change in changes]
    assert verdicts == [True, True, True, False, False]


def test_a_design_that_passes_takes_the_same_cycles_for_every_key(c_kernel):
    source = c_kernel("""
        void f(uint8_t *out, const uint8_t *key, uint8_t *table) {
          for (int i = 0; i < 16; i++) out[i] = table[key[i]]++;
        }
        int main(int count, char **words) {
          static uint8_t out[16], key[16], table[256];
          for (int i = 0; i < 16; i++) key[i] = i * atoi(words[1]);
          f(out, key, table);
        }""").sources[0]
    points = [
        {"schedule": schedule, "memory": memory, "banks.table": banks, "unroll": 16, "scratchpad_ports": 2}
        for schedule in ("static", "dataflow")
        for memory in ("scratchpad", "dma")
        for banks in (1, 4)
    ]
    same, spread = (pqdse.evaluate(source, points, top="f", secrets="key", args=step) for step in ("0", "13"))
    passing = same["constant_time"].astype(bool)
    assert passing.tolist() == [True] + [False] * 7
    assert same["cycles"][passing].tolist() == spread["cycles"][passing].tolist()


@pytest.mark.parametrize("schedule", ["dataflow", "static"])
def test_the_column_is_filled_for_either_schedule_only_if_secrets_are_declared(program, schedule):
    source = program("for (int i = 0; i < 8; i++) out[i] = data[key[i] & 7];", out="int").sources[0]
    points = [ONE_BANK | {"schedule": schedule, "banks": banks} for banks in (1, 2)]
    assert pqdse.evaluate(source, points, top="f")["constant_time"].isna().all()
    assert pqdse.evaluate(source, points, top="f", secrets="key")["constant_time"].tolist() == [
        schedule == "static",
        False,
    ]
    assert pqdse.evaluate(source, points, top="f", secrets=[])["constant_time"].tolist() == [True, True]


BRANCHING = {"gauss_bernoulli", "gauss_knuth_yao", "gauss_ziggurat", "ntru1087_indices", "ntru1499_indices"}
INDEXING = {"aes128", "ntru1087_product", "ntru1499_product"}


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("name", [name for name in kernel_names() if not name.startswith("frodo976")])
def test_the_verdict_on_each_bundled_kernel(name, inline):
    kernel = bundled_kernel(name)
    leaks = Leaks(kernel, load_trace(kernel, inline=inline))
    assert leaks.constant_time(make_point({"memory": "cache", "banks": 2})) is (
        name not in BRANCHING | INDEXING
    )
    assert leaks.constant_time(make_point(ONE_BANK)) is (name not in BRANCHING)


def test_the_commands_take_secrets(cli, program):
    folder = program("\nout[0] = data[key[0] & 7];").directory
    arguments = ("k.c", "--top", "f", "--secrets", "key,n")
    (leak,) = json.loads(cli("inspect", *arguments, "--json", cwd=folder).stdout)["leaks"]
    assert (leak["leak"], leak["array"], leak["executed"]) == ("load", "data", 2)
    (row,) = csv.DictReader(io.StringIO(cli("eval", *arguments, cwd=folder).stdout))
    assert row["constant_time"].lower() == "false"
    assert "no leaks" in cli("inspect", "keccak").stdout


def test_pruning_keeps_the_constant_time_picks(program, tmp_path):
    source = program(
        "for (int i = 0; i < 256; i++) out[i & 7] = data[key[i & 7] & 7] * i;", out="int"
    ).sources[0]
    study = {
        "kernels": {"f": {"sources": [str(source)], "top": "f", "secrets": ["key"]}},
        "space": {
            **ONE_BANK,
            "unroll": [1, 2, 4, 8],
            "banks": [1, 2, 4],
            "scratchpad_ports": [1, 8],
        },
    }
    runs = [
        pqdse.run(study | {"prune": prune}, tmp_path / str(prune), report=False) for prune in (True, False)
    ]
    pruned, whole = (picks(run, constant_time=True) for run in runs)
    assert (runs[0].points["status"] == "pruned").any()
    assert pruned["point_id"].tolist() == whole["point_id"].tolist()
    assert pruned["banks"].tolist() == [1, 1, 1]
