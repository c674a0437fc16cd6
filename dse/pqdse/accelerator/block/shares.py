"""What masking changes in a block's plan. The banks and the mover see each share as an array of its own."""

from collections.abc import Sequence

from pqdse._engine import MOVER_LINE_BYTES, NONE, Memory, Program, Scheme
from pqdse.accelerator.block.plan import Block, BlockPlanner, CoreBoundary, ShareWork
from pqdse.accelerator.block.registers import WORD_BITS, Register
from pqdse.soc.preset import Soc

_SEED = "Whenever its top bit changes, the others enter the generator of fresh randomness."
# Cycles of templates/shares.c on a RISC host, for a word of at most 32 bits.
_SPLIT = 11  # a load, two stores and the loop
_JOIN = 15  # three loads, two XORs, a store and the loop
_SHARE = 4  # its load or store, and combining it
_RESIDUE = 12  # two products, and adding q to what is negative
_DRAW = 14  # a call of the user's source of randomness, if that only reads a register


class MaskedPlanner(BlockPlanner):
    """It says which registers hold shares, adds those of the result, and keeps shares apart on the bus."""

    def __init__(self, program: Program, soc: Soc, placed: Sequence[int], scheme: Scheme) -> None:
        super().__init__(program, soc, placed)
        self._scheme = scheme
        self._arguments, self._arrays = (
            {number: share for shares in kind for share, number in enumerate(shares)}
            for kind in (scheme.arguments, scheme.arrays)
        )

    def _marked(self, register: Register) -> Register:
        if register.role == "result":
            return register._replace(share=0 if self._scheme.result else None)
        if register.role != "argument":
            return register._replace(
                share=self._arrays.get(NONE if register.array is None else register.array)
            )
        if register.parameter == self._scheme.seed:
            return register._replace(description=_SEED, secret=True)
        share = self._arguments.get(NONE if register.parameter is None else register.parameter)
        return register._replace(share=share, secret=share is not None)

    def plan(self, memories: Sequence[Memory], core: CoreBoundary, bus_width: int) -> Block:
        block = super().plan(memories, core, bus_width)
        registers = list(map(self._marked, block.registers))
        for result in [each for each in registers if each.role == "result" and each.share == 0]:
            for share in range(1, self._scheme.shares):
                offset = registers[-1].words[-1].offset + WORD_BITS // 8
                registers.append(result._replace(name=f"return_share{share}", share=share, offset=offset))
        # An array that left early would take turns with its other shares, a line at a time.
        moved = tuple(each._replace(early=False, follows=()) for each in block.moved)
        block = block._replace(registers=tuple(registers), moved=moved)
        return block._replace(masked=self._work(block, core.seed_words))

    def _work(self, block: Block, seed_words: int) -> ShareWork:
        scheme, order = self._scheme, self._scheme.shares - 1
        reduces = scheme.modulus.value.bit_count() > 1
        split = _SPLIT + order * (_SHARE + _DRAW) + reduces * (_RESIDUE + order * (_DRAW + _RESIDUE))
        join = _JOIN + order * _SHARE + reduces * (order + 1) * (_RESIDUE + _SHARE)
        further = [each for each in block.registers if each.share and each.role in ("argument", "result")]
        cycles = _DRAW * (seed_words + 2 * sum(each.role == "argument" for each in further))
        cleared = 0
        for each in block.moved:
            if self._arrays.get(each.array) != 0:
                continue
            given, size = scheme.inputs[each.array], each.memory.word_bytes
            joined = sum(
                span.end - span.begin for span in self._program.windows[each.windows[0].number].may_write
            )
            cycles += (split * (given.end - given.begin) + join * joined) // min(size, WORD_BITS // 8)
            lines = -(-each.memory.words * size // MOVER_LINE_BYTES)
            cleared += (order + 2 * bool(given.end)) * lines * MOVER_LINE_BYTES * 8 // WORD_BITS
        return ShareWork(cycles, cleared, seed_words + len(further))
