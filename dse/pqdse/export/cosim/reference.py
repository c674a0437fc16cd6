"""The kernel's own C as the reference for random calls, with what native/software.cpp needs to watch it.

It shares no step with the tracer, so a fault in making the hardware cannot hide here.
"""

import re
from collections.abc import Collection
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pqdse.export.cosim.ir import Module, symbols_in
from pqdse.export.cosim.linking import PREFIX, Linked
from pqdse.logic import tools
from pqdse.program.compiler import llvm

# What makes a call undefined: the source's own ranges among them. Each check calls a handler of ours.
_CHECKS = "builtin,signed-integer-overflow,shift-exponent,integer-divide-by-zero,bool,alignment"
_FRONT_END = (
    f"-fsanitize={_CHECKS},unreachable",
    f"-fsanitize-recover={_CHECKS}",
    "-fsanitize-minimal-runtime",
    "-disable-lifetime-markers",
)
CHECKING_FLAGS = tuple(word for flag in _FRONT_END for word in ("-Xclang", flag))
# Once the callees are inlined, LLVM sees which array each access belongs to, and which code can never run.
_PASSES = "always-inline,function(mem2reg,sccp,bounds-checking<min-rt>),sancov-module"
_WATCHED = ("level=1", "trace-loads", "trace-stores", "trace-compares")
_LIBRARY = f"{PREFIX}library_"
_ALLOCATION = {"malloc": "ptr", "calloc": "ptr", "aligned_alloc": "ptr", "free": "void"}
_NEW_AND_DELETE = {"_Znwm": "malloc", "_Znam": "malloc"} | {
    f"_Zd{form}": "free" for form in ("lPv", "aPv", "lPvm", "aPvm")
}
_HARMLESS = re.compile(
    r"llvm\..*|__ubsan_.*|l{0,2}abs|v?f?printf|f?put(s|c|char)|fwrite|fflush|perror"
    r"|_ZNSo.*|_ZSt.*basic_ostream.*"
)
_BLOCK = re.compile(
    r'^(?P<start>(?:"[^"]*"|[-\w$.]+):.*\n(?:  \S+ = (?:phi|alloca) .*\n)*)(?P<rest>(?: .*\n)*)', re.M
)
_WORK = re.compile(r"^  (?!br label|br i1 .*!nosanitize).*", re.MULTILINE)
_NOT_THE_KERNELS = re.compile(r"@__ubsan_handle_\w+\(| = landingpad |\A  unreachable")

Place = tuple[str, int]


class Reference(NamedTuple):
    program: Path
    blocks: dict[int, list[Place]]  # the lines of each block that can run, by the number that calls report


def _with_attribute(function: str, attribute: str) -> str:
    heading, _, body = function.partition("\n")
    return re.sub(r" (#\d+)", rf" {attribute} \1", heading, count=1) + "\n" + body


def _use_our_library(module: Module, functions: list[str]) -> None:
    """Any other function that the sources do not define ends a random call before it can do harm."""
    for name, result in _ALLOCATION.items():
        module.entities[_LIBRARY + name] = f"declare {result} @{_LIBRARY}{name}(...)\n"
    module.entities["pqdse_calls_out"] = "declare void @pqdse_calls_out()\n"
    foreign = [each for each in module.entities if module.is_function(each) and not module.is_defined(each)]
    ours = {each: _LIBRARY + _NEW_AND_DELETE.get(each, "_".join(each.split(".")[:2])) for each in foreign}
    module.redirect({each: name for each, name in ours.items() if name in module.entities}, functions)
    left_out = {each for each in foreign if not _HARMLESS.fullmatch(each) and not each.startswith(PREFIX)}

    def guard(call: re.Match[str]) -> str:
        return ("  call void @pqdse_calls_out()\n" if left_out & set(symbols_in(call[0])) else "") + call[0]

    module.edit(functions, lambda text: re.sub(r"^  (\S+ = )?(call|invoke) .*", guard, text, flags=re.M))


def _number_blocks(module: Module, functions: list[str]) -> list[list[Place]]:
    """A block has no lines if it is a check's, only jumps, or is the library's."""
    blocks: list[list[Place]] = []

    def mark(block: re.Match[str], *, listed: bool) -> str:
        if _NOT_THE_KERNELS.search(block["rest"]):
            return block[0]
        blocks.append(sorted(set(module.places("".join(_WORK.findall(block["rest"]))))) if listed else [])
        return f"{block['start']}  call void @pqdse_block(i32 {len(blocks) - 1})\n{block['rest']}"

    for function in functions:
        module.edit([function], partial(_BLOCK.sub, partial(mark, listed=not function.startswith(PREFIX))))
    return blocks


def _watch_variables(function: str) -> str:
    """Gives each plain variable a flag for whether it is set, which a `switch` may leave undone."""
    numbers = count()

    def watch(access: re.Match[str]) -> str:
        if access["opcode"] == "store":
            return f"{access[0]}  store i1 true, ptr {access['name']}.set\n"
        flag = f"%is_set.{next(numbers)}"
        check = f"call void @pqdse_reads_variable(i1 zeroext {flag})"
        return f"  {flag} = load i1, ptr {access['name']}.set\n  {check}\n{access[0]}"

    for name in re.findall(r"^  (%\w+) = alloca (?:i\d+|ptr), align", function, flags=re.M):
        pattern = rf"^  (?:\S+ = )?(?P<opcode>load|store) .*, ptr (?P<name>{name}), align.*\n"
        others = re.sub(pattern + r"|^ +#dbg.*", "", function, flags=re.M)
        if name != "%retval" and len(re.findall(rf"{name}(?![\w.])", others)) == 1:
            flag = f"  {name}.set = alloca i1\n  store i1 false, ptr {name}.set\n"
            function = re.sub(pattern, watch, function, flags=re.M).replace(
                f"  {name} = ", f"{flag}  {name} = "
            )
    return function


def _declare(module: Module, blocks: list[list[Place]], faults: Collection[tuple[str, int]]) -> None:
    flags = [any((Path(file).name, line) in faults for file, line in places) for places in blocks]
    listed = ", ".join(f"i8 {flag:d}" for flag in flags)
    module.entities |= {
        "pqdse_block": "declare void @pqdse_block(i32)\n",
        "pqdse_reads_variable": "declare void @pqdse_reads_variable(i1 zeroext)\n",
        "pqdse_block_count": f"@pqdse_block_count = constant i32 {len(blocks)}\n",
        "pqdse_may_fault": f"@pqdse_may_fault = constant [{len(flags)} x i8] [{listed}]\n",
    }


def instrument(linked: Linked, faults: Collection[tuple[str, int]], folder: Path) -> Reference:
    """`faults` are the file names and lines at which the hardware lacks something."""
    module, kernels, bound = linked
    kernel = next(filter(module.is_defined, kernels))

    def defined_functions(symbols: list[str]) -> list[str]:
        return [each for each in symbols if module.is_function(each) and module.is_defined(each)]

    own = module.reachable([kernel, *bound])
    module.redirect(
        dict.fromkeys(kernels, "pqdse_intercept"), [each for each in module.entities if each not in own]
    )
    module.redirect({"pqdse_software": kernel})
    _use_our_library(module, defined_functions(own))
    own = module.reachable([kernel, *bound])
    functions = defined_functions(own)
    blocks = _number_blocks(module, functions)
    module.edit(functions, _watch_variables)
    _declare(module, blocks, faults)
    module.edit(set(functions) - {kernel}, lambda text: _with_attribute(text, "alwaysinline"))
    others = set(defined_functions(list(module.entities))) - set(functions)
    module.edit(others, lambda text: _with_attribute(text, "nosanitize_bounds nosanitize_coverage"))
    # One section holds all that a call can change, so that a call can be undone.
    variables = [
        each for each in own if re.match(r"@\S+ = (?!external)(\w+ )*global ", module.entities[each])
    ]
    module.edit(variables, lambda text: re.sub(" = common ", " = ", text[:-1]) + ', section "pqdse_state"\n')
    # Each starts a line and a row of the SRAM, as the model has it.
    module.edit(variables, lambda text: re.sub(r", align \d{1,2}\b", ", align 256", text))
    text = re.sub(r"^(attributes #\d+ = .*?)\b(noinline|optnone) (optnone )?", r"\1", module.text, flags=re.M)
    (folder / "marked.ll").write_text(text.replace(" available_externally ", " internal "))
    options = [f"-sanitizer-coverage-{each}" for each in _WATCHED]
    command = [f"-passes={_PASSES}", *options, "-strip-debug", "marked.ll", "-S", "-o", "watched.ll"]
    tools.output_of(llvm() / "bin" / "opt", command, folder)
    watched = Module((folder / "watched.ll").read_text())
    code = "".join(watched.entities[each] for each in watched.reachable([kernel]))
    alive = map(int, re.findall(r"call void @pqdse_block\(i32 (\d+)\)", code))
    return Reference(folder / "watched.ll", {number: blocks[number] for number in alive})
