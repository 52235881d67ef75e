"""Turns the failures that a user can mend into one line and an exit status."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.framework.wire.codec import ProtocolError

CONNECTION_FAULTS = (OSError, EOFError, UnexpectedMessage, ProtocolError)


@contextmanager
def one_line_errors(status: int = 1) -> Iterator[None]:
    """The line is escaped here, so the message of an error may quote anyone's text."""
    try:
        yield
    except BrokenPipeError:
        raise  # click knows what to do
    except (ConfigError, *CONNECTION_FAULTS) as error:
        click.echo(f"Error: {printable(str(error) or type(error).__name__)}", err=True)
        raise click.exceptions.Exit(status) from None
