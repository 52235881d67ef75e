"""The pictures that a game's drawings may show. They are public, and no other file is."""

from collections.abc import Iterable
from pathlib import Path

MAX_BYTES = 4 * 2**20

_CONTENT_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


class Images:
    """The files are listed once, so a name that a client sends is never made into a path."""

    def __init__(self, folders: Iterable[Path]) -> None:
        """If two folders have a file of one name, the first counts."""
        self._files: dict[str, Path] = {}
        for folder in map(Path.resolve, folders):
            for file in folder.glob("[!.]*"):
                is_inside = file.is_file() and file.resolve().is_relative_to(folder)
                if is_inside and file.suffix.lower() in _CONTENT_TYPES:
                    if file.stat().st_size > MAX_BYTES:
                        raise TypeError(f"its image {file.name} is over {MAX_BYTES >> 20} MiB")
                    self._files.setdefault(file.name, file)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def read(self, name: str) -> tuple[bytes, str] | None:
        """The file's bytes and its content type, or None if there is no such image."""
        try:
            file = self._files[name]
            return file.read_bytes(), _CONTENT_TYPES[file.suffix.lower()]
        except (KeyError, FileNotFoundError):
            return None
