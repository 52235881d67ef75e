"""The shape of a command that has to wait for the store."""

from collections.abc import Callable, Coroutine
from typing import Any

Step = Callable[[], None]
"""What is left to do on the bus, once the store has answered."""
Later = Coroutine[Any, Any, Step]
