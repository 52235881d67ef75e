/* A connection to an xmlbot server, which carries whole <message> elements. */
#ifndef XMLLINK_H
#define XMLLINK_H

#include <stdbool.h>
#include <stdio.h>

#define LINK_MAX_MESSAGE (8 * 1024 * 1024) /* a log holds a whole match */

typedef struct {
    int socket;
    FILE *input;   /* the same socket, for reading */
    char *message; /* the last one received */
    char output[4096];
    size_t pending;
    const char *fault; /* why the last call failed */
    bool is_lost;      /* whether that was the connection, and not what came over it */
} xml_link;

/* Call link_close afterwards, whether or not it succeeds. */
bool link_open(xml_link *link, const char *host, const char *port);
void link_close(xml_link *link);

/* Waits for the next message, and puts it in link->message. Returns false on a fault. */
bool link_receive(xml_link *link);

/* Writing cannot fail: a server that has closed may have said why, so reading tells. */
void link_write(xml_link *link, const char *markup);
void link_write_element(xml_link *link, const char *name, const char *text); /* unless empty */
void link_end_message(xml_link *link);

#endif
