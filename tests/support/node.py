"""Node 22, `tsc` and other tools that `make test` installs from package.json."""

from tests.support.needs import ROOT, lacking


def installed(path):
    file = ROOT / "node_modules" / path
    return file if file.exists() else lacking(f"node_modules/{path} is absent: run npm install")


def node():
    return installed("node/bin/node")
