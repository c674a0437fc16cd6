"""The words on the streams, and the golden vectors as such words."""

from collections.abc import Iterator, Sequence

from pqdse.accelerator.block.plan import Moved
from pqdse.export.gmu.fields import Field
from pqdse.export.vectors import HexFile, Vectors

# The top four bits of an instruction, a header or a status, as in GMU's API for lightweight cryptography.
# That leaves the code of ZEROISE unused.
CODES = {
    "ZEROISE": 0b0001,
    "ENCRYPT": 0b0010,
    "DECRYPT": 0b0011,
    "LOAD_KEY": 0b0100,
    "ACTIVATE_KEY": 0b0111,
    "PLAINTEXT": 0b0100,
    "CIPHERTEXT": 0b0101,
    "KEY": 0b1100,
    "SUCCESS": 0b1110,
    "FAILURE": 0b1111,
}
END_OF_INPUT, END_OF_TYPE, LAST = 26, 25, 24  # bits of a header, whose low 16 are its segment's bytes
SEGMENT_BYTES = 1 << 15
PORTS = ("pdi", "sdi", "rdi", "pdo", "sdo")
_LINE_BYTES = 32


def _coded(kind: str, code: str, rest: int = 0) -> str:
    return f"{kind} = {CODES[code] << 28 | rest:08X}"


def _data(data: bytes) -> Iterator[str]:
    return (f"DAT = {data[at : at + _LINE_BYTES].hex().upper()}" for at in range(0, len(data), _LINE_BYTES))


def _lines(field: Field, data: bytes) -> Iterator[str]:
    yield f"# {field.symbol}"
    if field.stream == "random":
        yield from _data(data)
        return
    code = "CIPHERTEXT" if not field.inward else "KEY" if field.stream == "secret" else "PLAINTEXT"
    for at in range(0, len(data), SEGMENT_BYTES):
        segment, ends = data[at : at + SEGMENT_BYTES], at + SEGMENT_BYTES >= len(data)
        last = ends and field.is_last
        flags = (last and field.inward) << END_OF_INPUT | ends << END_OF_TYPE | last << LAST
        yield _coded("HDR", code, flags | len(segment))
        yield from _data(segment)


def _words(file: HexFile | None, call: int) -> list[int]:
    assert file is not None
    return [int(word, 16) for word in file.text.split()[call * file.words : (call + 1) * file.words]]


def _contents(field: Field, vectors: Vectors, call: int) -> bytes:
    if isinstance(subject := field.subject, Moved):
        words = _words((vectors.inputs if field.inward else vectors.outputs)[subject.array], call)
    elif subject.parameter is None:
        words = _words(vectors.result, call)
    else:
        words = [_words(vectors.arguments, call)[subject.parameter] % (1 << subject.bits)]
    return b"".join(word.to_bytes(field.word_bytes, "little") for word in words)


def known_answers(fields: Sequence[Field], vectors: Vectors) -> dict[str, str]:
    """The text of each port's words."""
    lines: dict[str, list[str]] = {port: [] for port in PORTS}
    for call in range(vectors.calls):
        for port in PORTS:
            lines[port].append(f"#### Call {call}")
        if any(each.port == "sdi" for each in fields):
            lines["pdi"].append(_coded("INS", "ACTIVATE_KEY"))
            lines["sdi"].append(_coded("INS", "LOAD_KEY"))
        lines["pdi"].append(_coded("INS", "ENCRYPT"))
        for field in fields:
            lines[field.port] += _lines(field, _contents(field, vectors, call))
        lines["pdo"].append(_coded("STT", "SUCCESS"))
    return {port: "".join(f"{line}\n" for line in text) for port, text in lines.items()}
