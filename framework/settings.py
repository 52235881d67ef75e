"""The base of every table in the configuration file, and the kinds of value that they share."""

import codecs
import encodings
import pkgutil
from encodings.aliases import aliases
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

T = TypeVar("T")

_ENCODINGS = {each.name: each.name for each in pkgutil.iter_modules(encodings.__path__)} | aliases


class ConfigError(Exception):
    """The daemon or a tool cannot do as it was asked to. The message is one line for the user."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def config_path(path: str | Path, info: ValidationInfo) -> Path:
    """Resolve a path, in a pydantic validator, against the configuration file's folder."""
    folder: Path = info.context["folder"] if info.context else Path.cwd()
    return folder / Path(path).expanduser()


def extending_ascii(encoding: str) -> str:
    """Python's own name for it."""
    sample = bytes(range(32, 127)) + b"\\u0041+AEE-\x1b$B"
    try:
        # Looking a name up would have Python remember it for ever, even one that means nothing.
        name = _ENCODINGS[encodings.normalize_encoding(encoding[:40].lower())]
        if sample.decode(name, "replace") == sample.decode("ascii"):
            return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise ValueError(f"{encoding[:40]!r} is not a known encoding") from None
    raise ValueError(f"the encoding {encoding[:40]!r} does not extend ASCII")


def is_repetitive(secret: bytes) -> bool:
    """Whether it has too few different bytes to be random, as a row of x's has."""
    return len(set(secret)) < 5


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


OneOrMore = Annotated[list[T], Field(min_length=1), BeforeValidator(_as_list)]
ConfigPath = Annotated[Path, AfterValidator(config_path)]
Encoding = Annotated[str, AfterValidator(extending_ascii)]
Count = Annotated[int, Field(ge=1, strict=True)]
Seconds = Annotated[float, Field(gt=0, le=1e9, strict=True)]
SecondsOrZero = Annotated[float, Field(ge=0, le=1e9, strict=True)]
