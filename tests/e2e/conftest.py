import pytest

from browser import Browser
from harness import MIDDLEWARES, Mwbench, PrivateBroker

collect_ignore = [] if "zenoh" in MIDDLEWARES else ["test_zenoh.py"]


@pytest.fixture
def mwbench(tmp_path):
    """Runs the executable in a folder of its own, and checks that it leaves nothing behind."""
    program = Mwbench(tmp_path)
    yield program
    program.check_nothing_is_left()


@pytest.fixture(scope="session")
def mosquitto():
    with PrivateBroker("mqtt") as broker:
        yield broker


@pytest.fixture(scope="module")
def shared_browser():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    shared_browser.console()
