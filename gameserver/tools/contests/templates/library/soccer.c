#include "soccer.h"

#include <stdlib.h>

const int soccer_dx[8] = {0, 1, 1, 1, 0, -1, -1, -1};
const int soccer_dy[8] = {1, 1, 0, -1, -1, -1, 0, 1};

#define EDGES(pitch, x, y) ((pitch)->used[(x) + (pitch)->width / 2 + 1][(y) + (pitch)->height / 2])

static bool is_measure(int value, int least, int most)
{
    return value >= least && value <= most && value % 2 == 0;
}

bool soccer_load(soccer_pitch *pitch, const xb_match *match)
{
    if (!is_measure(match->width, 4, SOCCER_MAX_SIZE) ||
        !is_measure(match->height, 4, SOCCER_MAX_SIZE) ||
        !is_measure(match->goal, 2, match->height - 2))
        return false;
    *pitch = (soccer_pitch){.width = match->width, .height = match->height, .goal = match->goal};
    for (size_t turn = 0; turn < match->turn_count; turn++) {
        for (size_t step = 0; step < match->turns[turn].count; step++) {
            int direction = match->turns[turn].values[step];
            if (!soccer_is_legal(pitch, direction))
                return false;
            soccer_step(pitch, direction);
        }
    }
    return true;
}

int soccer_net(const soccer_pitch *pitch)
{
    return (pitch->x > pitch->width / 2) - (pitch->x < -pitch->width / 2);
}

bool soccer_is_legal(const soccer_pitch *pitch, int direction)
{
    if (direction < 0 || direction > 7 || soccer_net(pitch))
        return false;
    if (EDGES(pitch, pitch->x, pitch->y) >> direction & 1)
        return false;
    /* Twice the step's midpoint, which puts it on the same scale as the pitch's measures. */
    int x = abs(2 * pitch->x + soccer_dx[direction]), y = abs(2 * pitch->y + soccer_dy[direction]);
    return y < (x >= pitch->width ? pitch->goal : pitch->height);
}

int soccer_legal_steps(const soccer_pitch *pitch, int directions[8])
{
    int count = 0;
    for (int direction = 0; direction < 8; direction++) {
        if (soccer_is_legal(pitch, direction))
            directions[count++] = direction;
    }
    return count;
}

bool soccer_must_bounce(const soccer_pitch *pitch, int direction)
{
    int x = pitch->x + soccer_dx[direction], y = pitch->y + soccer_dy[direction];
    bool is_border = abs(y) == pitch->height / 2 ||
                     (abs(x) == pitch->width / 2 && abs(y) >= pitch->goal / 2);
    return is_border || EDGES(pitch, x, y);
}

/* Moves the ball, and draws the edge or rubs it out. */
static void travel(soccer_pitch *pitch, int direction)
{
    EDGES(pitch, pitch->x, pitch->y) ^= (unsigned char)(1 << direction);
    pitch->x += soccer_dx[direction];
    pitch->y += soccer_dy[direction];
    EDGES(pitch, pitch->x, pitch->y) ^= (unsigned char)(1 << (direction + 4) % 8);
}

bool soccer_step(soccer_pitch *pitch, int direction)
{
    int onward[8];
    bool bounces = soccer_must_bounce(pitch, direction);
    travel(pitch, direction);
    return bounces && soccer_legal_steps(pitch, onward) > 0;
}

void soccer_undo(soccer_pitch *pitch, int direction)
{
    travel(pitch, (direction + 4) % 8);
}
