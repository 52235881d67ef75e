"""Logging in to the rig."""

import pytest
from argon2 import PasswordHasher
from twisted.internet.defer import Deferred

from gameserver.framework.storage import accounts


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "HASHER", PasswordHasher(1, memory_cost=8, parallelism=1))


def result(work):
    results = []
    (work if isinstance(work, Deferred) else Deferred.fromCoroutine(work)).addBoth(results.append)
    if hasattr(results[0], "raiseException"):
        results[0].raiseException()
    return results[0]


def log_in(rig, name="Ada", password="right", may_register=True, source=""):
    return result(rig.core.accounts.log_in(name, accounts.proof_of(password), may_register, source))


def connect(rig, account, secret=None, **options):
    identity = {"account": account.id, "generation": account.generation, "login": account.login}
    return rig.player(account.name, secret=secret, **identity, **options)
