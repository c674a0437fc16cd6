"""What logic and memory cost in one process, and what the model may assume."""

from pathlib import Path
from typing import NamedTuple, Protocol

from pqdse import _engine
from pqdse.base.fingerprint import digest
from pqdse.base.folders import CONFIGS
from pqdse.base.presets import find_preset
from pqdse.base.settings import read_settings
from pqdse.base.yaml_document import Document
from pqdse.design.defaults import ALADDIN_TECHNOLOGY, DEFAULT_TECHNOLOGY
from pqdse.program.kernel import Kernel
from pqdse.technology.by_class import OperatorsByClass
from pqdse.technology.keys import TechnologyFile
from pqdse.technology.memories import Memories


class Operators(Protocol):
    def prices(self, program: _engine.Program, clock_ns: float) -> list[_engine.OperatorPrice]:
        """One for each instruction."""

    def register_bit(self, clock_ns: float) -> _engine.RegisterPrice: ...

    def reduced_product(self, clock_ns: float) -> _engine.OperatorPrice:
        """What a product with an index costs under the assumption free_index_arithmetic."""


class Technology(NamedTuple):
    """It holds all of its tables, so it works where its folder is not."""

    name: str
    folder: Path
    digest: str
    gate_um2: float
    prices_tlb: bool
    keeps_calls: bool  # otherwise only the callees that are worth sharing are kept
    assumptions: tuple[str, ...]
    operators: Operators
    memories: Memories

    def note_clock(self, clock_ns: float) -> None:
        """Say once if the clock has no prices of its own. Synthesised prices hold at any clock."""
        if isinstance(self.operators, OperatorsByClass):
            self.operators.note_clock(self.name, clock_ns)

    def native_assumptions(self) -> _engine.Assumptions:
        assumptions = _engine.Assumptions()
        for name in self.assumptions:
            setattr(assumptions, name, True)
        return assumptions


def _operators(folder: Path, settings: TechnologyFile) -> Operators:
    if settings.operators:
        return OperatorsByClass(folder, settings.operators)
    from pqdse.technology.synthesised import SynthesisedOperators

    return SynthesisedOperators(settings._asdict())


def technology_folder(name: str | Path) -> Path:
    return find_preset("technology", name, {path.name: path for path in (CONFIGS / "technology").iterdir()})


def load_technology(name: str | Path) -> Technology:
    """A bundled technology, or a folder like one."""
    folder = technology_folder(name)
    settings = read_settings(TechnologyFile, Document.read(folder / "technology.yaml", lower_keys=True))
    return Technology(
        folder.name,
        folder,
        digest(path for path in sorted(folder.iterdir()) if path.is_file()),
        settings.gate_um2,
        settings.prices_tlb,
        settings.keeps_calls,
        settings.assumptions,
        _operators(folder, settings),
        Memories(folder),
    )


def default_technology(backend: str, kernel: Kernel) -> str:
    """Aladdin's simulator has only its own prices, and its traces lack the bit widths that others need."""
    return ALADDIN_TECHNOLOGY if backend != "embedded" or kernel.top is None else DEFAULT_TECHNOLOGY
