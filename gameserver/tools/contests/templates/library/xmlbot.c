#define _POSIX_C_SOURCE 200809L

#include "xmlbot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "xmllink.h"
#include "xmlscan.h"

enum { MAX_STRIKES = 3, TRIES_PER_SECOND = 5, WORD = 32 };

typedef enum { GOING, OVER, LOST, FAILED } status;
typedef enum { HELLO_ANSWER, PARAMS, LOG, MOVE_ANSWER, PLAY } awaited;

typedef struct {
    const xb_options *options;
    xb_chooser *choose;
    xb_result *result;
    xml_link link;
    awaited due;
    int strikes;
    xb_match match;
    size_t turn_capacity;
    xb_move move;
    char map[XB_MAX_TEXT], secret[XB_MAX_TEXT], refusal[XB_MAX_TEXT];
} player;

bool xb_add(xb_move *move, int value)
{
    if (move->count >= XB_MAX_VALUES)
        return false;
    move->values[move->count++] = value;
    return true;
}

static int integer_attribute(const char *element, const char *name)
{
    char text[WORD];
    int value;
    return xml_attribute(element, name, text, sizeof text) && xml_integer(text, &value) ? value : 0;
}

static bool has_attribute(const char *element, const char *name, const char *value)
{
    char text[WORD];
    return xml_attribute(element, name, text, sizeof text) && !strcmp(text, value);
}

int xb_measure(const xb_match *match, const char *name)
{
    return integer_attribute(match->map, name);
}

static status end_with(player *self, status how, const char *reason)
{
    snprintf(self->result->reason, sizeof self->result->reason, "%s", reason);
    return how;
}

/* The history */

static void forget_turns(player *self)
{
    while (self->match.turn_count)
        free(self->match.turns[--self->match.turn_count].values);
}

static status keep_move(player *self)
{
    xb_match *match = &self->match;
    if (match->turn_count == self->turn_capacity) {
        size_t capacity = 2 * self->turn_capacity + 64;
        xb_turn *turns = realloc(match->turns, capacity * sizeof *turns);
        if (!turns)
            return end_with(self, FAILED, "Out of memory.");
        match->turns = turns;
        self->turn_capacity = capacity;
    }
    size_t size = self->move.count * sizeof(int);
    int *values = malloc(size ? size : 1);
    if (!values)
        return end_with(self, FAILED, "Out of memory.");
    memcpy(values, self->move.values, size);
    match->turns[match->turn_count++] = (xb_turn){values, self->move.count};
    return GOING;
}

/* Keeps the <type> values that follow an element, up to the next <move>. */
static status read_turn(player *self, const char *at)
{
    self->move.count = 0;
    while ((at = xml_next(at + 1)) && !xml_is(at, "move")) {
        char text[WORD];
        int value;
        if (!xml_is(at, "type"))
            continue;
        if (!xml_text(at, text, sizeof text) || !xml_integer(text, &value))
            return end_with(self, FAILED, "The server sent a move that is not made of numbers.");
        if (!xb_add(&self->move, value))
            return end_with(self, FAILED, "The server sent a move that is too long.");
    }
    if (!self->move.count)
        return end_with(self, FAILED, "The server sent an empty move.");
    return keep_move(self);
}

static bool is_on_turn(const player *self)
{
    return self->due == PLAY && self->match.begins == (self->match.turn_count % 2 == 0);
}

/* To the server */

static void say_hello(player *self)
{
    link_write(&self->link, "<message type=\"hello\" id=\"1\"><mod-type>player</mod-type>");
    link_write_element(&self->link, "name", self->options->name);
    link_write_element(&self->link, "game", self->options->game);
    link_write_element(&self->link, "token", self->options->token);
    link_write_element(&self->link, "resume", self->secret);
    link_end_message(&self->link);
}

static void confirm(player *self)
{
    link_write(&self->link, "<message type=\"confirmation\" id=\"1\"><accepted/>");
    link_end_message(&self->link);
}

static void make_move(player *self)
{
    self->move.count = 0;
    self->match.refusal = self->strikes ? self->refusal : NULL;
    self->choose(&self->match, &self->move, self->options->context);
    link_write(&self->link, "<message type=\"move\" id=\"1\">");
    for (size_t i = 0; i < self->move.count; i++) {
        char text[WORD];
        snprintf(text, sizeof text, "%d", self->move.values[i]);
        link_write_element(&self->link, "type", text);
    }
    link_end_message(&self->link);
    self->due = MOVE_ANSWER;
}

/* From the server */

static status on_confirmation(player *self, const char *message)
{
    bool answers_move = self->due == MOVE_ANSWER;
    self->due = answers_move ? PLAY : PARAMS;
    if (xml_text(xml_find(message, "refused"), self->refusal, sizeof self->refusal)) {
        bool may_retry = answers_move && ++self->strikes < MAX_STRIKES;
        return may_retry ? GOING : end_with(self, FAILED, self->refusal);
    }
    if (!xml_find(message, "accepted"))
        return end_with(self, FAILED, "The server sent a confirmation that says nothing.");
    self->strikes = 0;
    return answers_move ? keep_move(self) : GOING;
}

static status on_params(player *self, const char *message)
{
    xb_match *match = &self->match;
    const char *map = xml_find(message, "map"), *attack = xml_find(message, "attack");
    match->side = integer_attribute(attack, "side");
    if (!map || (match->side != 1 && match->side != -1))
        return end_with(self, FAILED, "The server sent params without a map or a side.");
    snprintf(self->map, sizeof self->map, "%s", map);
    match->map = self->map;
    match->width = xb_measure(match, "width");
    match->height = xb_measure(match, "height");
    match->goal = xb_measure(match, "goal");
    match->begins = has_attribute(attack, "begin", "true");
    xml_attribute(message, "resume", self->secret, sizeof self->secret);
    forget_turns(self);
    self->due = has_attribute(message, "log", "true") ? LOG : PLAY;
    confirm(self);
    return GOING;
}

static status on_log(player *self, const char *at)
{
    status state = GOING;
    while (state == GOING && (at = xml_find(at + 1, "move")))
        state = read_turn(self, at);
    self->due = PLAY;
    return state;
}

static status on_message(player *self, const char *text)
{
    char type[WORD];
    const char *message = xml_find(text, "message");
    xml_attribute(message, "type", type, sizeof type);
    if (!strcmp(type, "game-over")) {
        xml_text(xml_find(message, "name"), self->result->winner, XB_MAX_TEXT);
        xml_attribute(message, "reason", self->result->reason, XB_MAX_TEXT);
        return OVER;
    }
    if (!strcmp(type, "confirmation") && (self->due == HELLO_ANSWER || self->due == MOVE_ANSWER))
        return on_confirmation(self, message);
    if (!strcmp(type, "params") && self->due == PARAMS)
        return on_params(self, message);
    if (!strcmp(type, "log") && self->due == LOG)
        return on_log(self, message);
    if (!strcmp(type, "move") && self->due == PLAY) {
        confirm(self);
        return read_turn(self, message);
    }
    return end_with(self, FAILED, "The server sent a message that was not due.");
}

/* Plays for as long as one connection lasts. */
static status converse(player *self)
{
    xml_link *link = &self->link;
    status state = GOING;
    self->due = HELLO_ANSWER;
    if (link_open(link, self->options->host, self->options->port))
        say_hello(self);
    else
        state = end_with(self, link->is_lost ? LOST : FAILED, link->fault);
    while (state == GOING) {
        if (is_on_turn(self))
            make_move(self);
        if (link_receive(link))
            state = on_message(self, link->message);
        else
            state = end_with(self, link->is_lost ? LOST : FAILED, link->fault);
    }
    link_close(link);
    return state;
}

bool xb_play(const xb_options *options, xb_chooser *choose, xb_result *result)
{
    player self = {.options = options, .choose = choose, .result = result};
    *result = (xb_result){"", ""};
    status state;
    long tries = 0;
    while ((state = converse(&self)) == LOST && *self.secret) { /* XB-23 */
        if (self.due != HELLO_ANSWER)
            tries = 0;
        if (tries++ / TRIES_PER_SECOND >= options->resume_seconds)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000L / TRIES_PER_SECOND}, NULL);
    }
    forget_turns(&self);
    free(self.match.turns);
    return state == OVER;
}

/* Names are other people's text, so no control character in them reaches the terminal. */
static const char *printable(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0)
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7F)
            *at = '?';
    }
    return text;
}

int xb_main(int argc, char **argv, const char *name, const char *game, xb_chooser *choose)
{
    xb_result result;
    xb_options options = {
        .host = argc > 1 ? argv[1] : "127.0.0.1",
        .port = argc > 2 ? argv[2] : "8402",
        .name = name,
        .game = game,
        .token = getenv("GAMESERVER_TOKEN"),
        .resume_seconds = 60,
    };
    if (argc > 3 || options.host[0] == '-') {
        fprintf(stderr, "Usage: %s [HOST [PORT]]\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that what a bot printed survives its crash */
    if (!xb_play(&options, choose, &result)) {
        fprintf(stderr, "%s:%s: %s\n", options.host, options.port, printable(result.reason));
        return 1;
    }
    const char *winner = *result.winner ? printable(result.winner) : "Nobody";
    printf("%s won (%s).\n", winner, printable(result.reason));
    return 0;
}
