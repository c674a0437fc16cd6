"""What the spec says of a masked design. Its function and its windows stay those of the C."""

from pqdse._engine import Modulus, Residues
from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.static.masked import Masking
from pqdse.export.hardware import Json


def _promises(modulus: Modulus) -> list[str]:
    """A power of two needs none, since the C wraps at it too."""
    q = modulus.value
    if q.bit_count() < 2:
        return []
    inputs = f"between -{q} and {q}" if modulus.is_signed else f"below {q}"
    promises = [f"every input is {inputs}, and the C overflows on no such input"]
    if modulus.residues is Residues.Unreduced:
        promises.append(
            f"the caller needs the results only modulo {q}, since it gets them reduced. "
            "For the C's very words, set arithmetic_shares=false"
        )
    return promises


def _registers(spec: Json, masking: Masking, delivery: Delivery) -> list[Json]:
    """Each names the window or parameter of which it holds a share."""
    scheme, owners = masking.scheme, [window.array for window in masking.trace.program.windows]
    windows = {
        owners.index(share): owners.index(shares[0])
        for shares in scheme.arrays
        for share in shares
        if share in owners
    }
    parameters = {share: shares[0] for shares in scheme.arguments for share in shares}
    listed = []
    for each, register in zip(spec["interface"]["registers"], delivery.block.registers, strict=True):
        window, parameter = each["window"], each["parameter"]
        own = {"window": windows.get(window, window), "parameter": parameters.get(parameter, parameter)}
        seed = {"role": "seed", "parameter": None} if parameter == scheme.seed else {}
        listed.append({**each, **own, **seed, "share": register.share})
    return listed


def _windows(masking: Masking, delivery: Delivery) -> list[Json]:
    scheme, design, listed = masking.scheme, delivery.design, []
    for number, window in enumerate(masking.plain.windows):
        if not scheme.arrays[window.array] or window.array not in design.core.used:
            continue
        memory, split = design.shape.memories[window.array], scheme.inputs[window.array]
        listed.append(
            {
                "window": number,
                "word_bytes": memory.word_bytes,
                "array_bytes": memory.words * memory.word_bytes,
                "split": [split.begin, split.end] if split.end else None,
                "joined": [
                    [window.offset + each.begin, window.offset + each.end] for each in window.may_write
                ],
            }
        )
    return listed


def with_shares(spec: Json, masking: Masking, delivery: Delivery) -> Json:
    """`spec` describes the kernel in which every share is an argument of its own."""
    scheme, core, plain = masking.scheme, delivery.design.core, masking.plain
    modulus, function = scheme.modulus, spec["function"]
    promises = [
        {"code": None, "kind": "range", "place": function["source"], "text": text}
        for text in _promises(modulus)
    ]
    seeding = [f"Write {core.seed_words} random words to the seed, with top bits 1, 0, 1 and so on."]
    first, *steps = spec["interface"]["protocol"]
    return {
        **spec,
        "function": {**function, "parameters": function["parameters"][: len(scheme.arguments)]},
        "windows": spec["windows"][: len(plain.windows)],
        "assumptions": [*spec["assumptions"], *promises],
        "interface": {
            **spec["interface"],
            "registers": _registers(spec, masking, delivery),
            "protocol": [first, *seeding * bool(core.seed_words), *steps],
        },
        "masking": {
            "order": scheme.shares - 1,
            "shares": "arithmetic" if modulus.value else "boolean",
            "modulus": modulus.value or None,
            "signed": modulus.is_signed,
            "residues": modulus.residues.name.lower() if modulus.value else None,
            "random_bits": core.random_bits,
            "generator_area_um2": round(delivery.design.generator_area_um2(delivery.block.zeroises), 1),
            "seed_words": core.seed_words,
            "windows": _windows(masking, delivery),
            "arguments": [shares[0] for shares in scheme.arguments if shares],
            "result": scheme.result,
        },
    }
