"""The values of the parameter `memory`, and what the driver needs to know of each."""

from typing import NamedTuple


class MemoryKind(NamedTuple):
    storage: str  # its name in the engine's Storage
    cached: bool  # the cache parameters apply
    transfers_counted: bool  # the host's data reach it in time that the row includes


MEMORY_KINDS = {
    "cache": MemoryKind("Cache", cached=True, transfers_counted=True),
    "scratchpad": MemoryKind("Scratchpad", cached=False, transfers_counted=False),
    "dma": MemoryKind("Dma", cached=False, transfers_counted=True),
    "shared": MemoryKind("Shared", cached=False, transfers_counted=True),
}
CACHED = frozenset(name for name, kind in MEMORY_KINDS.items() if kind.cached)
