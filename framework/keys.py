"""Random secrets, such as tokens and the keys of rooms, and how they are stored."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(16)


def digest(secret: str) -> str:
    """How a random secret is kept. Having 128 bits, it needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def opens(lock: str | None, key: str | None) -> bool:
    """Whether this key opens a room. One without a lock is open to all."""
    return lock is None or secrets.compare_digest(digest(lock), digest(key or ""))
