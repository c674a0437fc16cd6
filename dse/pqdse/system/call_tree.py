"""A workload's call tree, as a run stores it."""

from typing import NamedTuple

from pqdse.host.profile import Functions
from pqdse.host.record import Execution
from pqdse.system.namespaces import short_names

# Smaller callees count as their caller's own time. Accelerators may leave a five-hundredth of the whole.
_LEAST_SHARE = 0.00002
_MOST_NODES = 500


class Node(NamedTuple):
    """A function, called by way of one chain of others. Figures are for one mean call of the workload."""

    function: str
    label: str  # without its namespace
    parent: int  # an earlier position; the first has none
    calls: float
    cycles: float  # in software, with its callees
    kernels: list[str]  # that can take it, in the order in which they would


def call_tree(execution: Execution, functions: Functions) -> list[Node]:
    """Callers come before their callees, and the slower callee first."""
    contexts, totals = execution.contexts, execution.cycles_with_callees()
    widest = sorted(functions, key=lambda kernel: (-len(functions[kernel]), kernel))
    kernels = [[name for name in widest if each.function in functions[name]] for each in contexts]
    least = max([_LEAST_SHARE * totals[0], *sorted(totals, reverse=True)[_MOST_NODES:][:1]])
    needed = [total > least or bool(own) for total, own in zip(totals, kernels, strict=True)]
    callees: list[list[int]] = [[] for _ in contexts]
    for at in range(len(contexts) - 1, 0, -1):
        if needed[at]:
            needed[contexts[at].parent] = True
            callees[contexts[at].parent].append(at)
    labels = short_names({each.function for each in contexts})
    nodes: list[Node] = []
    waiting = [(0, 0)]
    while waiting:
        at, parent = waiting.pop()
        waiting += [(each, len(nodes)) for each in sorted(callees[at], key=totals.__getitem__)]
        calls, cycles = contexts[at].calls / execution.calls, totals[at] / execution.calls
        nodes.append(Node(name := contexts[at].function, labels[name], parent, calls, cycles, kernels[at]))
    return nodes
