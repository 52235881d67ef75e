"""The conformance tools keep exit status 1 for a verdict, and give 2 when they cannot run."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from gameserver.framework.conformance.subjects import Unreachable
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable


class CannotRun(click.ClickException):
    exit_code = 2


@contextmanager
def wrong_calls() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (ConfigError, Unreachable, OSError) as error:
        raise CannotRun(printable(str(error))) from None
