// Freestyle Gomoku on a flat array of cells, where 0 is free and a stone is its seat plus 1.

export const SIZE = 15;
export const CELLS = SIZE * SIZE;

const DIRECTIONS = [[1, 0], [0, 1], [1, 1], [1, -1]];

const isOnBoard = (x, y) => x >= 0 && x < SIZE && y >= 0 && y < SIZE;

export function isFree(cells, x, y) {
  return Number.isInteger(x) && Number.isInteger(y) && isOnBoard(x, y) && !cells[y * SIZE + x];
}

export function makesFive(cells, x, y) {
  const stone = cells[y * SIZE + x];
  const run = (dx, dy) => {
    let n = 1;
    while (isOnBoard(x + n * dx, y + n * dy) && cells[(y + n * dy) * SIZE + x + n * dx] === stone) {
      n++;
    }
    return n - 1;
  };
  return DIRECTIONS.some(([dx, dy]) => 1 + run(dx, dy) + run(-dx, -dy) >= 5);
}
