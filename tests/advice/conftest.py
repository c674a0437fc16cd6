from pathlib import Path

import pytest

import pqdse

TOY = Path(__file__).with_name("toy.c")


@pytest.fixture(scope="session")
def advise(tmp_path_factory):
    def on_toy(top=("seal", "unseal"), out=None, **requirements):
        out = out or tmp_path_factory.mktemp("advice")
        usual = {"soc": "ibex", "points": 25, "jobs": 1, "report": False}
        return pqdse.advise(TOY, top, out=out, **usual | requirements)

    return on_toy


@pytest.fixture(scope="session")
def advised(advise):
    return advise(max_area="30kGE", weights={"seal": 3})
