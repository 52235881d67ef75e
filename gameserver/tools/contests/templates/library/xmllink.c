#define _POSIX_C_SOURCE 200809L
#define _DARWIN_C_SOURCE

#include "xmllink.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char END[] = "</message>";
enum { END_LENGTH = sizeof END - 1 };

static bool fail(xml_link *link, const char *fault, bool is_lost)
{
    link->fault = fault;
    link->is_lost = is_lost;
    return false;
}

bool link_open(xml_link *link, const char *host, const char *port)
{
    struct addrinfo *found, wanted = {.ai_socktype = SOCK_STREAM};
    *link = (xml_link){.socket = -1};
    int error = getaddrinfo(host, port, &wanted, &found);
    if (error)
        return fail(link, gai_strerror(error), true);
    for (struct addrinfo *each = found; each && link->socket < 0; each = each->ai_next) {
        link->socket = socket(each->ai_family, each->ai_socktype, each->ai_protocol);
        if (link->socket < 0 || connect(link->socket, each->ai_addr, each->ai_addrlen)) {
            error = errno;
            link_close(link);
        }
    }
    freeaddrinfo(found);
    if (link->socket < 0)
        return fail(link, strerror(error), true);
    setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    link->input = fdopen(link->socket, "r");
    link->message = malloc(LINK_MAX_MESSAGE + 1);
    return (link->input && link->message) || fail(link, "Out of memory.", false);
}

void link_close(xml_link *link)
{
    if (link->input)
        fclose(link->input);
    else if (link->socket >= 0)
        close(link->socket);
    free(link->message);
    *link = (xml_link){.socket = -1};
}

bool link_receive(xml_link *link)
{
    size_t length = 0;
    while (length < END_LENGTH || memcmp(link->message + length - END_LENGTH, END, END_LENGTH)) {
        if (length == LINK_MAX_MESSAGE)
            return fail(link, "The server sent a message that is too large.", false);
        int byte = getc(link->input);
        if (byte > 0)
            link->message[length++] = (char)byte;
        else if (byte == 0)
            return fail(link, "The server sent something that is not XML.", false);
        else if (feof(link->input))
            return fail(link, "The server closed the connection.", true);
        else if (errno != EINTR)
            return fail(link, strerror(errno), true);
    }
    link->message[length] = '\0';
    return true;
}

static void flush(xml_link *link)
{
    for (size_t sent = 0; sent < link->pending;) {
        ssize_t count = send(link->socket, link->output + sent, link->pending - sent, MSG_NOSIGNAL);
        if (count >= 0)
            sent += (size_t)count;
        else if (errno != EINTR)
            break;
    }
    link->pending = 0;
}

void link_write(xml_link *link, const char *markup)
{
    while (*markup) {
        if (link->pending == sizeof link->output)
            flush(link);
        link->output[link->pending++] = *markup++;
    }
}

void link_write_element(xml_link *link, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    link_write(link, "<");
    link_write(link, name);
    link_write(link, ">");
    for (; *text; text++) {
        const char plain[] = {*text, '\0'};
        const char *escape = *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;";
        link_write(link, strchr("&<>", *text) ? escape : plain);
    }
    link_write(link, "</");
    link_write(link, name);
    link_write(link, ">");
}

void link_end_message(xml_link *link)
{
    link_write(link, END);
    link_write(link, "\n");
    flush(link);
}
