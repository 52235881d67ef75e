"""The `web` listener's keys, beside those of `native`."""

from pathlib import Path

from pydantic import ValidationInfo, field_validator

from gameserver.codecs.native.settings import NativeSettings
from gameserver.framework.settings import ConfigPath, config_path


class WebSettings(NativeSettings):
    site: ConfigPath | None = None
    """A folder of the operator's own files."""
    site_immutable: tuple[str, ...] = ()
    """Its folders whose files get a new name whenever they change."""
    site_isolated: bool = False
    """Whether its pages are cross-origin isolated, which threads in WebAssembly need."""

    @field_validator("site")
    @classmethod
    def _check_site(cls, site: Path | None, info: ValidationInfo) -> Path | None:
        if site is not None and not site.is_dir():
            raise ValueError(f"{site} is not a folder")
        if site is not None and config_path(".", info).resolve().is_relative_to(site.resolve()):
            raise ValueError("that would publish this file too. Give the site a folder of its own")
        return site
