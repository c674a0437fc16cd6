"""Progress and remarks go to stderr, so that stdout holds only results."""

import sys


def tell(message: str) -> None:
    print(f"{message}\n", end="", file=sys.stderr, flush=True)  # one write, so threads' lines stay whole
