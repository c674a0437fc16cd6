"""Which callees are built once, and what the proofs and the locals then look like."""

import pytest

from pqdse._engine import NONE, ArrayKind, Opcode
from pqdse.accelerator.constant_time import Leaks

STIR = """
static uint32_t stir(uint32_t* to, const uint32_t* from, int n) {
  uint32_t sum = 0;
each:
  for (int i = 0; i < n; i++) sum += to[i] = from[i] * from[i] * (to[i] + sum);
  return sum;
}
"""
MAIN = "int main(void) { static uint32_t a[128] = {1, 2, 3}, b[128] = {4, 5, 6}; f(a, b); }"


def program(body, callees=STIR):
    return f"{callees}\nuint32_t f(uint32_t a[128], uint32_t b[128]) {{ {body} }}\n{MAIN}"


def names(traced):
    return [function.name for function in traced.program.functions]


def local_sizes(traced):
    return sorted(array.bytes for array in traced.program.arrays if array.kind == ArrayKind.Local)


def test_a_callee_is_kept_once_and_proved_in_each_of_its_calls(trace):
    traced = trace(program("return stir(a, b, 100) - stir(b, a, 70) * stir(a, a + 1, 9);"), True).replay()
    assert names(traced) == ["f", "stir"]
    (loop,) = traced.program.loops
    assert (loop.label, loop.max_trips, loop.proved_independent) == ("each", 100, False)
    assert all(each.in_bounds for each in traced.instructions if each.opcode in (Opcode.Load, Opcode.Store))
    assert traced.sizes == {"a": 400, "b": 400}


def test_what_gains_nothing_from_sharing_is_inlined(trace):
    callees = f"""{STIR}
static uint32_t cube(uint32_t x) {{ return x * x * x; }}
static inline __attribute__((always_inline)) uint32_t wanted(uint32_t* p) {{
  for (int i = 0; i < 128; i++) p[i] *= p[i] * p[i] * p[i];
  return p[1];
}}"""
    body = "return cube(a[0]) + cube(a[1]) + cube(a[2]) + wanted(a) + wanted(b) + stir(a, b, 99);"
    assert names(trace(program(body, callees), True).replay()) == ["f"]


def test_a_loop_that_a_pragma_unrolls_keeps_no_call(trace):
    body = """
#pragma unroll
for (int j = 0; j < 2; j++) stir(a, b, 64 + j);
return stir(b, a, 99) + stir(b, b, 9);"""
    assert names(trace(program(body), True)) == ["f"]


def test_whoever_sees_a_heap_block_come_and_go_is_inlined_round_the_shared_callee(trace):
    callees = f"""{STIR}
struct state {{ uint32_t* words; }};
static void begin(struct state* s) {{ s->words = calloc(64, 4); }}
static uint32_t step(struct state* s, uint32_t* in) {{ return stir(s->words, in, 64); }}
static void end(struct state* s) {{ free(s->words); }}"""
    use = "{{ struct state s; begin(&s); step(&s, {0}); sum ^= step(&s, {0} + 1); end(&s); }}"
    traced = trace(
        program(f"uint32_t sum = 0; {use.format('a')} {use.format('b')} return sum;", callees), True
    )
    assert names(traced.replay()) == ["f", "stir"]
    assert not traced.program.obstacles
    assert local_sizes(traced) == [256]


@pytest.mark.parametrize(("other", "shared"), [("&spare", True), ("&s", False)])
def test_a_callee_is_given_the_pointer_in_a_handle_unless_it_could_change_it(trace, other, shared):
    callees = """
struct state { uint32_t* words; };
static uint32_t step(struct state* s, void* scratch, const uint32_t* in) {
  uint32_t sum = 0;
  if (in[0] == 99) memset(scratch, 0, 8);
  for (int i = 0; i < 64; i++) sum += s->words[i] = in[i] * in[i] * (s->words[i] + sum);
  return sum;
}"""
    body = (
        f"struct state s = {{a}}, spare = {{0}}; return step(&s, {other}, b) - step(&s, {other}, b + 9) * 3;"
    )
    traced = trace(program(body, callees), True)
    assert ("step" in names(traced)) == shared


def test_locals_share_bytes_only_if_they_are_never_alive_together(trace):
    body = """uint32_t sum = 0, whole[80];
memcpy(whole, b, sizeof whole);
{ uint32_t early[100]; memcpy(early, a, sizeof early); sum += stir(early, whole, 80); }
{ uint32_t late[90]; memcpy(late, b, sizeof late); sum += stir(whole, late, 70); }
return sum + stir(whole, whole + 1, 60);"""
    traced = trace(program(body), True).replay()
    (size,) = local_sizes(traced)
    assert 4 * (80 + 100) <= size < 4 * (80 + 100 + 90)
    assert all(each.array != NONE for each in traced.instructions if each.opcode == Opcode.Load)


def test_a_pointer_that_a_call_does_not_follow_needs_no_array(trace):
    traced = trace(
        program("return stir(a, a + 1, 100) - stir(a, b, 0) * stir(a, NULL, 0) + stir(a, a, 9);"), True
    )
    assert names(traced.replay()) == ["f", "stir"]
    assert not traced.program.obstacles
    assert list(traced.sizes) == ["a"]


def test_code_that_no_call_reaches_is_left_out(trace):
    callee = STIR.replace("  return sum;", "  if (n == 50) sum /= to[n] | 1;\n  return sum;")
    traced = trace(program("return stir(a, b, 100) - stir(b, a, 70) * stir(a, a + 1, 9);", callee), True)
    assert names(traced.replay()) == ["f", "stir"]
    assert all(each.opcode != Opcode.UDiv for each in traced.instructions)


def test_a_recursion_is_built_once_for_all_its_callers(trace):
    callees = """
static uint32_t split(uint32_t* p, int n);
static uint32_t halves(uint32_t* p, int n) { return split(p, n / 2) * split(p + n / 2, n / 2); }
static uint32_t split(uint32_t* p, int n) {
  for (int i = 0; i < n; i++) p[i] *= p[i] * p[0] + n;
  return n < 4 ? p[0] : halves(p, n) + p[1];
}"""
    traced = trace(program("return split(a, 16) - split(b, 8) * split(b + 9, 32);", callees), True)
    assert names(traced) == ["f", "split"]
    assert not traced.program.obstacles


def test_a_pointer_that_is_always_null_gets_a_checked_word(trace):
    code = """int f(const uint8_t* extra, size_t n) { int sum = 0; while (n--) sum += *extra++; return sum; }
int main(void) { return f(NULL, 0); }"""
    traced = trace(code, True)
    assert not traced.program.obstacles
    assert [each.text for each in traced.program.assumptions] == ["accesses stay within 1 bytes of extra"]


def test_each_fault_of_a_callee_keeps_its_assumption(trace):
    callee = STIR.replace(
        "  return sum;", "  if (sum == 77) abort();\n  if (sum == 79) return rand();\n  return sum;"
    )
    traced = trace(program("return stir(a, b, 100) - stir(b, a, 70) * stir(a, a + 1, 9);", callee), True)
    assert names(traced) == ["f", "stir"]
    assert {"abort", "rand"} <= {each.subject for each in traced.program.assumptions}


def test_a_secret_is_followed_into_each_call_by_itself(c_kernel, trace):
    callee = """
static uint32_t look(uint32_t* table, const uint32_t* keys) {
  uint32_t sum = 0;
  for (int i = 0; i < 128; i++) sum += table[keys[i] & 63] * sum * sum + keys[i];
  return sum;
}"""
    code = program("return look(a, a) + look(b, a) * look(b + 1, a);", callee)
    found = {}
    for secret in "ab":
        kernel = c_kernel(code, secrets=(secret,))
        traced = trace(kernel, True)
        assert names(traced) == ["f", "look"]
        found[secret] = Leaks(kernel, traced.trace).constant_time({"schedule": "dataflow", "memory": "cache"})
    assert found == {"a": False, "b": True}
