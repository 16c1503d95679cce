import gc
import signal
import sys
import threading

import pytest
from hypothesis import HealthCheck, settings


def pytest_addoption(parser):
    parser.addoption(
        "--everything",
        action="store_true",
        help="run the slow tests and all generated examples, and fail on a skip",
    )


def pytest_configure(config):
    # Run in the background or under nohup, the commands that tests stop would ignore
    # their signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    settings.register_profile(
        "seeded",
        max_examples=100 if config.getoption("--everything") else 25,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    # Hypothesis mixes the constants of all imported modules into its examples. So the
    # property tests run first, before other tests import examples and bots, and the
    # same command always tries the same examples.
    items.sort(key=lambda item: not hasattr(item.obj, "is_hypothesis_test"))
    if not config.getoption("--everything"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)


def pytest_collection_finish():
    gc.freeze()  # Each full collection would go through all that the tests import.


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--everything") and reporter.stats.get("skipped"):
        reporter.write_line(
            "\nWith --everything, a skipped test is a failure.", red=True
        )
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def coverage_only_of_the_core(request):
    """These folders must reach every branch by themselves. Tracing slows the rest."""
    if request.path.parent.name in ("rules", "game", "loading", "testing"):
        yield
        return
    tracers = sys.gettrace(), threading.gettrace()
    if type(tracers[0]).__module__ == "coverage":  # A debugger's tracer stays.
        sys.settrace(None)
        threading.settrace(None)
    yield
    sys.settrace(tracers[0])
    threading.settrace(tracers[1])
