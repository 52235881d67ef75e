"""Swiss rounds: bots meet others with a like score, and nobody twice if that can be helped."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

_PATIENCE = 20_000
"""The groups that are tried, before more repeats are allowed."""

Group = tuple[str, ...]


def swiss_groups(
    ranked: Sequence[str], size: int, have_met: Callable[[str, str], bool], games: dict[str, int]
) -> list[Group]:
    """`ranked` has the best first. Of those with the most `games`, the lowest sit out."""
    by_games = sorted(ranked, key=games.__getitem__)
    resting = by_games[len(ranked) - len(ranked) % size :]
    playing = [name for name in ranked if name not in resting]
    repeats = 0
    while (groups := _divide(playing, size, have_met, repeats)) is None:
        repeats += 1 + repeats // 4
    return groups


def _divide(
    names: list[str], size: int, have_met: Callable[[str, str], bool], repeats: int
) -> list[Group] | None:
    """Give the best bot its nearest rivals, and so on down. Go back where that leaves no way."""

    tries = 0

    def choices(left: list[str], allowed: int) -> Iterator[tuple[Group, list[str], int]]:
        nonlocal tries
        for rivals in combinations(left[1:], size - 1):
            if (tries := tries + 1) > _PATIENCE:
                return
            group = (left[0], *rivals)
            if (cost := sum(have_met(*pair) for pair in combinations(group, 2))) <= allowed:
                yield group, [name for name in left if name not in group], allowed - cost

    groups, stack = list[Group](), [choices(names, repeats)]
    while stack:
        del groups[len(stack) - 1 :]
        if (choice := next(stack[-1], None)) is None:
            stack.pop()
            continue
        group, left, allowed = choice
        groups.append(group)
        if not left:
            return groups
        stack.append(choices(left, allowed))
    return None
