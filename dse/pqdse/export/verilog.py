"""A core's netlist as SystemVerilog."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from pqdse._engine import Cell, Core, Kind, identifier

Bits = tuple[int, ...]  # least significant first; each is 0, 1 or an output of a cell

_BINARY = {Kind.AND: "&", Kind.OR: "|", Kind.XOR: "^", Kind.EQUAL: "==", Kind.LESS: "<"}
_LINE = 110


def comment(text: str) -> str:
    """Names and paths from the user stay on the comment's line, and cannot become a tool's directive."""
    return "// " + "".join(each if each.isprintable() and each not in "`\\" else "?" for each in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def vector(width: int) -> str:
    return f"[{width - 1}:0] " if width > 1 else ""


def _wrap(statement: str) -> Iterator[str]:
    line, *words = statement.split(" ")
    for word in words:
        if len(line) + len(word) >= _LINE and line.strip():
            yield line
            line = "     "
        line += f" {word}"
    yield line


def _or_tree(terms: Sequence[str]) -> str:
    """Without the brackets, synthesis builds a chain."""
    half = len(terms) // 2
    return f"({_or_tree(terms[:half])}) | ({_or_tree(terms[half:])})" if half else terms[0]


class _Writer:
    def __init__(self, core: Core, *, clears: bool) -> None:
        self.module, self.clears = core.module, clears
        self.names = {cell.id: name for name, cell in self.module.inputs.items()}
        self.cells = [cell for cell in core.cells if cell.kind is not Kind.INPUT]
        for number, cell in enumerate(self.cells, 1):
            self.names[cell.id] = f"{identifier(cell.origin.name)}_{number}"
        self.places = {
            bit: (cell, position)
            for cell in chain(self.module.inputs.values(), self.cells)
            for position, bit in enumerate(cell.bits)
        }

    def _run(self, bits: Bits, end: int) -> tuple[int, str]:
        """The start and the text of the longest constant, slice or repetition just below `end`."""
        start, top = end - 1, bits[end - 1]
        if top <= 1:
            while start and bits[start - 1] <= 1:
                start -= 1
            value, size = sum(bit << at for at, bit in enumerate(bits[start:end])), end - start
            return start, f"{size}'d{value}" if value < 1 << 16 else f"{size}'h{value:x}"
        cell, high = self.places[top]
        name = self.names[cell.id]
        if start and bits[start - 1] == top:
            while start and bits[start - 1] == top:
                start -= 1
            # The last copy of a sign is left to the slice that it ends.
            start += bool(start and high and bits[start - 1] == cell.bits[high - 1])
            one = name if len(cell.bits) == 1 else f"{name}[{high}]"
            return start, f"{{{end - start}{{{one}}}}}" if end - start > 1 else one
        low = high
        while start and low and bits[start - 1] == cell.bits[low - 1]:
            start, low = start - 1, low - 1
        if end - start == len(cell.bits):
            return start, name
        return start, f"{name}[{high}:{low}]" if high > low else f"{name}[{high}]"

    def text(self, bits: Bits) -> str:
        parts, end = [], len(bits)
        while end:
            end, part = self._run(bits, end)
            parts.append(part)
        return parts[0] if len(parts) == 1 else f"{{{', '.join(parts)}}}"

    def _signed_product(self, a: Bits, b: Bits, width: int) -> str:
        """Baugh and Wooley's rows. From `*`, synthesis would extend both operands to the product's width.

        The widest terms come first, or it would narrow the first sums and then build an adder for each.
        """
        sign = 1 << len(a) - 1
        terms = [f"{width}'h{(sign + (1 << len(b) - 1) - (sign << len(b))) % (1 << width):x}"]
        for place in reversed(range(min(len(b), width))):
            size = min(len(a), width - place)
            inverted = (sign - 1 if place == len(b) - 1 else sign) % (1 << size)
            row = f"{self.text(a[:size])} & {self.text((b[place],) * size)} ^ {size}'h{inverted:x}"
            above = width - place - size
            terms.append("{" + f"{above}'d0, " * bool(above) + row + f", {place}'d0" * bool(place) + "}")
        return " + ".join(terms)

    def expression(self, cell: Cell) -> str:
        width, operands = len(cell.bits), [self.text(operand) for operand in cell.operands]
        match cell.kind:
            case Kind.WIRE:
                return operands[0]
            case Kind.NOT:
                return f"~{operands[0]}"
            case Kind.MUX:
                return "{} ? {} : {}".format(*operands)
            case Kind.PICK:
                selects = (self.text((select,) * width) for select in cell.operands[0])
                return _or_tree([f"{on} & {value}" for on, value in zip(selects, operands[1:], strict=True)])
            case Kind.SUM:
                terms = sorted(zip(cell.negative, operands, strict=True), key=lambda term: term[0])
                return (
                    "".join(f" {'-' if minus else '+'} {term}" for minus, term in terms)
                    .removeprefix(" +")
                    .lstrip()
                )
            case Kind.MUL if cell.negative:
                return self._signed_product(cell.operands[0], cell.operands[1], width)
            case Kind.MUL:
                return " * ".join(
                    self.text(operand + (0,) * (width - len(operand))) for operand in cell.operands
                )
        return f" {_BINARY[cell.kind]} ".join(operands)

    def section(self, cells: list[Cell]) -> Iterator[str]:
        place = ""
        clocked = defaultdict(list)
        for cell in cells:
            name = self.names[cell.id]
            if cell.kind is Kind.REGISTER:
                clocked[cell.operands[0], self.clears or cell.operands[2] != (0,)].append(cell)
                continue
            if cell.origin.place not in (place, ""):
                place = cell.origin.place
                yield f"  {comment(f'from {place}')}"
            yield from _wrap(f"  assign {name} = {self.expression(cell)};")
        for (enable, resets), registers in clocked.items():
            yield "  always_ff @(posedge clk)"
            condition = f"if ({self.text(enable)}) " if enable != (1,) else ""
            if resets:
                yield "    if (reset) begin"
                yield from (f"      {self.names[cell.id]} <= '0;" for cell in registers)
                condition = f"end else {condition}"
            yield f"    {condition}begin"
            for cell in registers:
                yield from _wrap(f"      {self.names[cell.id]} <= {self.text(cell.operands[1])};")
            yield "    end"

    def declarations(self, cells: list[Cell]) -> Iterator[str]:
        by_width = defaultdict(list)
        for cell in cells:
            by_width[len(cell.bits)].append(self.names[cell.id])
        for width, names in sorted(by_width.items()):
            yield from _wrap(f"  logic {vector(width)}{', '.join(names)};")


def core_source(
    core: Core, name: str, heading: str, titles: Mapping[str, str], *, clears: bool = False
) -> str:
    """`titles` describes sections by their name. With `clears`, a reset clears every register."""
    writer, module = _Writer(core, clears=clears), core.module
    ports = ["input logic clk"]
    ports += [f"input logic {vector(len(cell.bits))}{port}" for port, cell in module.inputs.items()]
    ports += [f"output logic {vector(len(bits))}{port}" for port, bits in module.outputs.items()]
    lines = [
        *map(comment, heading.splitlines()),
        f"module {name} (",
        ",\n".join(f"  {port}" for port in ports),
        ");",
    ]
    sections = defaultdict(list)
    for cell in writer.cells:
        sections[cell.origin.group].append(cell)
    for group, cells in sections.items():
        lines += ["", f"  {comment(f'Signals of: {group}')}", *writer.declarations(cells)]
    for group, cells in sections.items():
        lines += ["", f"  {comment(f'---- {titles.get(group, group)}')}", *writer.section(cells)]
    lines += ["", "  // ---- outputs"]
    for port, bits in module.outputs.items():
        lines += _wrap(f"  assign {port} = {writer.text(bits)};")
    if unused := tuple(bit for bit in writer.places if not core.is_live(bit)):
        lines += [
            "",
            "  // Bits that no result depends on, such as the low bits of a sum that is shifted right.",
        ]
        lines += _wrap(f"  wire unused = &{{1'b0, {writer.text(unused)}}};")
    return "\n".join([*lines, "endmodule", ""])
