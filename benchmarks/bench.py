"""What every trial is given: the size of the load, the time to take, and a place for files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gameserver.framework.limits import Limits

Figures = dict[str, float]


@dataclass(frozen=True)
class Sizes:
    matches: int = 200
    moves: int = 101
    paced_rate: float = 1000
    fewest_on_ladder: int = 100
    most_on_ladder: int = 3200
    ladder_pause: float = 0.1
    """Between a match's moves. It is twice the bound for the p99, so it limits no rate."""
    card_tables: int = 100
    world_players: int = 50
    steering_hertz: float = 5
    rooms: int = 50
    room_size: int = 8
    hertz: float = 20
    idle_players: int = 5000
    idle_connections: int = 10_000
    few_matches: int = 500
    many_matches: int = 5000
    short_moves: int = 15
    """The games of the growth workload are short, so that even the many end within a window."""
    archive: int = 100_000
    few_entries: int = 10_000
    many_entries: int = 1_000_000
    slow_matches: int = 100_000


@dataclass(frozen=True)
class Bench:
    folder: Path
    """On a real disk, since a sync to a file system in memory costs nothing."""
    seconds: float
    sizes: Sizes = Sizes()
    warm_up: float = 0.7
    jit_warm_up: float = 4.0
    settling: float = Limits().greeting_time
    """Until the deadlines that were set as the players connected have lapsed."""

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            yield Path(name)
