"""Writes a random maze: `python make_map.py 3.map 21`. The file's name is its seed."""

import sys
from pathlib import Path
from random import Random

FLOOR, START, GOAL, WALL = range(4)


def carve(side: int, random: Random) -> bytes:
    cells = {(1, 1): START}
    trail = [(1, 1)]
    while trail:
        x, y = trail[-1]
        around = [(x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)]
        if fresh := [p for p in around if p not in cells and min(p) > 0 and max(p) < side]:
            a, b = random.choice(fresh)
            cells[a, b] = cells[(a + x) // 2, (b + y) // 2] = FLOOR
            trail.append((a, b))
        else:
            trail.pop()
    cells[side - 2, side - 2] = GOAL
    return bytes(cells.get((x, y), WALL) for y in range(side) for x in range(side))


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_bytes(carve(int(sys.argv[2]) | 1, Random(file.name)))
