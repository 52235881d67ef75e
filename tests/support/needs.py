"""What some tests need from outside the project. Without it they skip, or fail under CI."""

import json
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or lacking(f"{name} is not installed")


def shared_data(name):
    path = ROOT.parent / "shared" / "data" / name
    return path if path.exists() else lacking(f"../shared/data/{name} is absent")


def shared_records(name):
    records = [json.loads(line) for line in shared_data(name).read_text().splitlines()]
    assert records
    return records
