import pytest

from tests.conformance.testbed import Testbed


@pytest.fixture(scope="package")
def testbed(tmp_path_factory):
    testbed = Testbed(tmp_path_factory.mktemp("conformance"))
    with testbed.daemon:
        yield testbed
        assert "Traceback" not in testbed.daemon.log
