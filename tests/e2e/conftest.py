"""One installation for all scenarios. Runs that several tests look at happen once, in fixtures."""

import pytest

from tests.e2e.site import installed

_SCENARIO_SECONDS = 1200


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.timeout(_SCENARIO_SECONDS))


@pytest.fixture(scope="session")
def site():
    with installed() as site:
        yield site


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (site := item.funcargs.get("site")):
        report.sections.append(("cluster", site.describe()))
    return report
