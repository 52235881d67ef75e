/* The player's side of the xmlbot protocol, in C99 over POSIX sockets.
 *
 * Write one function that chooses a move, and hand it to xb_main or xb_play.
 */
#ifndef XMLBOT_H
#define XMLBOT_H

#include <stdbool.h>
#include <stddef.h>

#define XB_MAX_VALUES 9000 /* about as many as fit in the largest message that a server takes */
#define XB_MAX_TEXT 512    /* longer names and reasons are cut */

/* A turn that was played: a direction for each step in paper soccer, x then y in Gomoku. */
typedef struct {
    int *values;
    size_t count;
} xb_turn;

/* The match so far. It is good until the chooser returns. */
typedef struct {
    int width, height, goal; /* 0 if the game has no such measure */
    int side;                /* the sign of the x of the goal to attack */
    bool begins;             /* whether turns[0] is ours */
    xb_turn *turns;          /* both players', alternating: the last is the opponent's move */
    size_t turn_count;
    const char *refusal; /* why the move just chosen was refused, or NULL on a first try */
    const char *map;     /* for xb_measure */
} xb_match;

typedef struct {
    int values[XB_MAX_VALUES];
    size_t count;
} xb_move;

/* Fills in the move, which starts empty. The third refusal in a row loses the match. */
typedef void xb_chooser(const xb_match *match, xb_move *move, void *context);

typedef struct {
    const char *host, *port, *name;
    const char *game;   /* or NULL for the listener's own */
    const char *token;  /* or NULL to play as a guest */
    int resume_seconds; /* how long to wait for a server that has gone away in mid-match */
    void *context;      /* passed to the chooser */
} xb_options;

typedef struct {
    char winner[XB_MAX_TEXT]; /* empty after a draw or an abort */
    char reason[XB_MAX_TEXT]; /* such as "win" or "timeout", or what went wrong */
} xb_result;

/* Plays one match. Returns false, with the cause in result->reason, if it did not see the end. */
bool xb_play(const xb_options *options, xb_chooser *choose, xb_result *result);

/* A whole program: takes [HOST [PORT]] and $GAMESERVER_TOKEN, plays, and prints the result. */
int xb_main(int argc, char **argv, const char *name, const char *game, xb_chooser *choose);

/* Appends a value. Returns false if the move is full. */
bool xb_add(xb_move *move, int value);

/* Any attribute of <map>, or 0 if there is none of that name. */
int xb_measure(const xb_match *match, const char *name);

#endif
