import json
import tomllib

from tests.support.needs import ROOT


def test_the_newest_release_has_a_number_of_its_own_everywhere():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    _, newest, *earlier = (ROOT / "CHANGELOG.md").read_text().split("\n## ")
    assert version in newest
    assert not [release for release in earlier if version in release]
    assert json.loads((ROOT / "clients/js/package.json").read_text())["version"] == version
