/* A Gomoku bot. Build it with `make`, and run it as `./bot HOST PORT`. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "xmlbot.h"

static bool is_free(const xb_match *match, int x, int y)
{
    for (size_t i = 0; i < match->turn_count; i++) {
        const xb_turn *turn = &match->turns[i];
        if (turn->count == 2 && turn->values[0] == x && turn->values[1] == y)
            return false;
    }
    return true;
}

/* Called on each of our turns. This takes the free point that is nearest to the centre. */
static void choose(const xb_match *match, xb_move *move, void *context)
{
    int best_x = 0, best_y = 0, nearest = INT_MAX;
    (void)context;
    if (match->refusal)
        fprintf(stderr, "Refused: %s\n", match->refusal);
    for (int y = 0; y < match->height; y++) {
        for (int x = 0; x < match->width; x++) {
            int distance = abs(x - match->width / 2) + abs(y - match->height / 2);
            if (distance < nearest && is_free(match, x, y)) {
                nearest = distance;
                best_x = x;
                best_y = y;
            }
        }
    }
    xb_add(move, best_x);
    xb_add(move, best_y);
}

int main(int argc, char **argv)
{
    return xb_main(argc, argv, "@NAME@", "gomoku", choose);
}
