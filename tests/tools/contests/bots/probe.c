/* Prints all that the library tells it, and moves 1, 2. With no port, it walks a pitch instead. */
#include <stdio.h>
#include <stdlib.h>

#include "soccer.h"
#include "xmlbot.h"

static void choose(const xb_match *match, xb_move *move, void *context)
{
    soccer_pitch pitch;
    soccer_load(&pitch, match);
    printf("%s %dx%d %d %d %d:", (const char *)context, match->width, match->height,
           xb_measure(match, "depth"), match->side, match->begins);
    for (size_t turn = 0; turn < match->turn_count; turn++) {
        for (size_t i = 0; i < match->turns[turn].count; i++)
            printf("%s%d", i ? "," : " ", match->turns[turn].values[i]);
    }
    printf(match->refusal ? " refused: %s\n" : "\n", match->refusal);
    xb_add(move, 1);
    xb_add(move, 2);
}

/* For each direction read: the legal ones before it, whether it bounces, and whether play goes on. */
static int walk(void)
{
    soccer_pitch pitch;
    xb_match match = {0};
    int direction, steps[8];
    while (scanf("%d %d %d", &match.width, &match.height, &match.goal) == 3) {
        if (!soccer_load(&pitch, &match))
            return 1;
        while (scanf("%d", &direction) == 1 && direction >= 0) {
            soccer_step(&pitch, direction);
            soccer_undo(&pitch, direction);
            for (int i = 0, count = soccer_legal_steps(&pitch, steps); i < count; i++)
                printf("%d", steps[i]);
            printf(" %d", soccer_must_bounce(&pitch, direction));
            printf(" %d", soccer_step(&pitch, direction));
            printf(" %d\n", soccer_net(&pitch));
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return walk();
    xb_result result;
    xb_options options = {.host = "127.0.0.1", .port = argv[1], .name = "a<&>b", .token = "t"};
    options.resume_seconds = atoi(argv[2]);
    options.context = "turn";
    bool is_over = xb_play(&options, choose, &result);
    printf("%s [%s] %s\n", is_over ? "over" : "failed", result.winner, result.reason);
    return 0;
}
