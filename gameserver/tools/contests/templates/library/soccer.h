/* The rules of paper soccer. Directions run clockwise from 0, which is +y, to 7. */
#ifndef SOCCER_H
#define SOCCER_H

#include "xmlbot.h"

#define SOCCER_MAX_SIZE 100

extern const int soccer_dx[8], soccer_dy[8];

/* It holds no pointers, so assigning it makes a copy. */
typedef struct {
    int width, height, goal;
    int x, y; /* the ball, which starts at (0, 0) */
    unsigned char used[SOCCER_MAX_SIZE + 3][SOCCER_MAX_SIZE + 1]; /* a bit for each drawn edge */
} soccer_pitch;

/* Sets up the position after the match's turns. Returns false if they are not paper soccer. */
bool soccer_load(soccer_pitch *pitch, const xb_match *match);

bool soccer_is_legal(const soccer_pitch *pitch, int direction);

/* Lists the legal directions, and returns how many there are: 0 once the match is over. */
int soccer_legal_steps(const soccer_pitch *pitch, int directions[8]);

/* Whether another step must follow this legal one. */
bool soccer_must_bounce(const soccer_pitch *pitch, int direction);

/* Takes a legal step, and returns whether the turn goes on: it bounced, and can go further. */
bool soccer_step(soccer_pitch *pitch, int direction);

/* Takes back the last step, which went in this direction. */
void soccer_undo(soccer_pitch *pitch, int direction);

/* The side, -1 or 1, whose net holds the ball, or 0. */
int soccer_net(const soccer_pitch *pitch);

#endif
