import sys

import pytest

from tests.faults.rig import rig_on
from tests.faults.study import Study


def pytest_generate_tests(metafunc):
    """A test runs on both set-ups, or on those that its `set_ups` names. On servers it is always a drill."""
    if "set_up" in metafunc.fixturenames:
        marks = {"embedded": (), "services": pytest.mark.drill}
        names = getattr(metafunc.function, "set_ups", marks)
        metafunc.parametrize(
            "set_up", [pytest.param(name, marks=marks[name]) for name in names], scope="module"
        )


@pytest.fixture(scope="module")
def installed(set_up, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("it finds child processes through /proc")
    with rig_on(set_up, tmp_path_factory.mktemp(set_up)) as rig:
        yield rig


@pytest.fixture
def rig(installed):
    """A site that `serve` runs with two workers. Tests share it, and may leave it dead."""
    installed.serve()
    yield installed
    installed.release()


@pytest.fixture
def study(rig):
    return Study(rig)
