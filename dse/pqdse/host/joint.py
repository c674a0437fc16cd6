"""A joint kernel: several functions as one accelerator, so that what they have in common is built once.

Its top is a C function that we write. It takes a selector and calls one of them.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

from pqdse.base.errors import InputError, suggest
from pqdse.base.folders import cache_dir
from pqdse.host.functions import Function, Signature, source_functions
from pqdse.program.kernel import Kernel, door_of

_HEADERS = "#include <stddef.h>\n#include <stdint.h>\n"
_DOORS = "/* The program's calls arrive here. */\n"
_OR = "_or_"
SELECTOR = "entry"
_Slot = tuple[str, int]  # a type, and which of the parameters of that type


def obstacle_to_joining(function: Function) -> str | None:
    if function.has_namesake:
        return "two functions have that name"
    if function.signature is None:
        return "it is not plain C that takes integers and pointers to data, and gives an integer or nothing"
    return None


def joint_kernel(kernel: Kernel, entries: Sequence[str]) -> Kernel:
    """`kernel` has the program, and as its top a name for the new function."""
    functions, top = source_functions(kernel), str(kernel.top)
    if not (top.isidentifier() and top.isascii()) or top in functions:
        raise InputError(
            f"'{top}' will be the name of a C function. Give the kernel a C name that is not in use."
        )
    signatures = {}
    for name in entries:
        if name not in functions:
            raise InputError(f"there is no function '{name}' in its sources. {suggest(name, functions)}")
        if obstacle := obstacle_to_joining(functions[name]):
            raise InputError(
                f"'{name}' cannot share an accelerator: {obstacle}. Give it a kernel of its own."
            )
        signature = functions[name].signature
        assert signature
        signatures[name] = signature
    text = _source(top, signatures)
    path = cache_dir() / "joints" / hashlib.sha256(text.encode()).hexdigest()[:16] / f"{top}.c"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            draft.write(text)
        Path(draft.name).replace(path)
    return kernel._replace(sources=(*kernel.sources, path), entries=tuple(signatures))


def entry_definitions(kernel: Kernel) -> dict[str, str]:
    """C that defines each entry under its own name, as a call of the kernel's function."""
    doors = kernel.sources[-1].read_text().partition(_DOORS)[2].splitlines() if kernel.entries else []
    return {name: door.replace(door_of(name), name) for name, door in zip(kernel.entries, doors, strict=True)}


def names_in(parameter: str) -> list[str]:
    """Those of the entries' parameters that one of the joint kernel's stands for."""
    return parameter.split(_OR)


def _slots_of(signature: Signature) -> dict[_Slot, str]:
    """Entries share the joint's parameters, and so its registers."""
    seen: Counter[str] = Counter()
    slots = {}
    for kind, name in signature.parameters:
        slots[kind, seen[kind]] = name
        seen[kind] += 1
    return slots


def _declared(result: str, name: str, parameters: Sequence[tuple[str, str]]) -> str:
    listed = ", ".join(f"{kind} {each}".replace("* ", "*") for kind, each in parameters)
    return f"{result} {name}({listed or 'void'})"


def _slot_names(entries: Mapping[str, dict[_Slot, str]]) -> dict[_Slot, str]:
    names: dict[_Slot, str] = {}
    for slot in dict.fromkeys(slot for slots in entries.values() for slot in slots):
        name = _OR.join(dict.fromkeys(slots[slot] for slots in entries.values() if slot in slots))
        while name in (SELECTOR, *names.values(), *entries):
            name += "_"
        names[slot] = name
    return names


def _source(top: str, signatures: Mapping[str, Signature]) -> str:
    slots = {entry: _slots_of(signature) for entry, signature in signatures.items()}
    names = _slot_names(slots)
    results = {each.result for each in signatures.values()} - {"void"}
    result = "void" if not results else results.pop() if len(results) == 1 else "uint64_t"
    heading = _declared(
        result, top, [("uint8_t", SELECTOR), *((kind, names[kind, at]) for kind, at in names)]
    )
    prototypes, cases, doors = [], [], []
    for number, (entry, signature) in enumerate(signatures.items()):
        prototypes.append(f"{_declared(signature.result, entry, signature.parameters)};\n")
        call = f"{entry}({', '.join(names[slot] for slot in slots[entry])})"
        nothing = "return" if result == "void" else "return 0"
        body = f"{call}; {nothing};" if signature.result == "void" else f"return ({result}){call};"
        cases.append(f"    {f'case {number}' if number < len(signatures) - 1 else 'default'}: {body}\n")
        passed = ", ".join([str(number), *(slots[entry].get(slot, "0") for slot in names)])
        giving = "" if signature.result == "void" else f"return ({signature.result})"
        door = _declared(signature.result, door_of(entry), signature.parameters)
        doors.append(f"{door} {{ {giving}{top}({passed}); }}\n")
    return "".join(
        [
            f"{_HEADERS}\n",
            *prototypes,
            f"\n{heading} {{\n  switch ({SELECTOR}) {{\n",
            *cases,
            f"  }}\n}}\n\n{_DOORS}",
            *doors,
        ]
    )
