"""Writes a random maze: `python make_map.py 3.map 21`. The file's number is its seed."""

import sys
from pathlib import Path

from gameserver.games.maze_maps import FLOOR, GOAL, START, WALL, carve

file = Path(sys.argv[1])
maze = carve(int(sys.argv[2]) | 1, seed=int(file.stem))
file.write_bytes(bytes(map([FLOOR, START, GOAL, WALL].index, "".join(maze.rows))))
