"""A kernel that has no program of its own: it is a part of some workloads."""

from collections.abc import Sequence

from pqdse.base.errors import InputError
from pqdse.program.kernel import Kernel, Workload
from pqdse.soc.preset import Soc


def _program(workload: Workload) -> tuple[object, ...]:
    return frozenset(workload.sources), workload.directory, workload.cflags, workload.args


def require_one_program(workloads: Sequence[Workload]) -> None:
    if other := next((each for each in workloads if _program(each) != _program(workloads[0])), None):
        raise InputError(
            f"'{workloads[0].name}' and '{other.name}' are not one program, so no hardware can be made from "
            "the calls of both. Give them the same sources, flags and arguments, with a main that runs both."
        )


def kernel_within(name: str, functions: Sequence[str], workloads: Sequence[Workload], soc: Soc) -> Kernel:
    """Several functions make a joint kernel."""
    require_one_program(workloads)
    first, within = workloads[0], tuple(dict.fromkeys(each.top for each in workloads))
    kernel = Kernel(
        name, first.sources, functions[0], first.directory, first.cflags, first.args, within=within
    )
    if len(set(functions)) == 1:
        return kernel
    if not soc.host.is_microcontroller:
        raise InputError(
            f"functions share an accelerator only beside a microcontroller, and '{soc.name}' is none. "
            "Give each a kernel of its own, or use `soc: ibex`."
        )
    from pqdse.host.abi import with_hosts_char
    from pqdse.host.joint import joint_kernel

    return joint_kernel(with_hosts_char(kernel._replace(top=name), soc), functions)
