/* A paper soccer bot. Build it with `make`, and run it as `./bot HOST PORT`. */
#include <stdio.h>
#include <stdlib.h>

#include "soccer.h"
#include "xmlbot.h"

/* How good a step looks: the nearer to the goal the better, and a dead end is worst. */
static int merit(soccer_pitch *pitch, int direction, int side)
{
    int onward[8];
    soccer_step(pitch, direction);
    int value = 2 * side * pitch->x - abs(pitch->y);
    if (!soccer_legal_steps(pitch, onward))
        value = soccer_net(pitch) == side ? 1000 : -1000;
    soccer_undo(pitch, direction);
    return value;
}

/* Called on each of our turns. Add steps to the move until the ball comes to rest. */
static void choose(const xb_match *match, xb_move *move, void *context)
{
    soccer_pitch pitch;
    int steps[8], count;
    (void)context;
    if (match->refusal)
        fprintf(stderr, "Refused: %s\n", match->refusal);
    if (!soccer_load(&pitch, match))
        return;
    while ((count = soccer_legal_steps(&pitch, steps))) {
        int best = steps[0];
        for (int i = 1; i < count; i++) {
            if (merit(&pitch, steps[i], match->side) > merit(&pitch, best, match->side))
                best = steps[i];
        }
        xb_add(move, best);
        if (!soccer_step(&pitch, best))
            break;
    }
}

int main(int argc, char **argv)
{
    return xb_main(argc, argv, "@NAME@", "paper_soccer", choose);
}
