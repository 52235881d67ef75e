"""A mutant is our server or client with one message, or one field of it, changed throughout."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from tests.conformance.proxy import Fault


@dataclass(frozen=True)
class Mutant:
    sender: str
    """`server` or `client`."""
    place: str
    """The message, and after a dot the field."""
    change: str
    target: object
    """A pattern for the messages that it changes."""
    fault: Fault

    @property
    def name(self):
        return f"{self.sender} {self.place} {self.change}"

    def why_allowed(self, allowed):
        """`allowed` has a list of names, with wildcards, for each reason."""
        for reason, names in allowed.items():
            if any(fnmatchcase(self.name, each) for each in names):
                return reason
        return None
