#include "xmlscan.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

const char *xml_next(const char *from)
{
    while ((from = strchr(from, '<')) && from[1] == '/')
        from++;
    return from;
}

bool xml_is(const char *element, const char *name)
{
    size_t length = strlen(name);
    return strcspn(element + 1, SPACE "/<>") == length && !strncmp(element + 1, name, length);
}

const char *xml_find(const char *from, const char *name)
{
    while ((from = xml_next(from)) && !xml_is(from, name))
        from++;
    return from;
}

static size_t encode_utf8(unsigned long code, char out[4])
{
    static const unsigned char lead[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(lead[length] | code);
    return length;
}

/* Reads the reference at *at and steps over it. Returns 0, and stays, if there is none. */
static unsigned long read_reference(const char **at)
{
    static const char *const names[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!strncmp(*at, names[i], strlen(names[i]))) {
            *at += strlen(names[i]);
            return (unsigned long)"&<>\"'"[i];
        }
    }
    if (strncmp(*at, "&#", 2))
        return 0;
    char *end;
    bool is_hex = (*at)[2] == 'x';
    unsigned long code = strtoul(*at + 2 + is_hex, &end, is_hex ? 16 : 10);
    if (*end != ';' || code == 0 || code > 0x10FFFF)
        return 0;
    *at = end + 1;
    return code;
}

static void decode(const char *at, const char *end, char *out, size_t size)
{
    size_t used = 0;
    at += strspn(at, SPACE);
    while (end > at && strchr(SPACE, end[-1]))
        end--;
    while (at < end) {
        char bytes[4];
        size_t length = 0;
        unsigned long code = read_reference(&at);
        if (code) {
            length = encode_utf8(code, bytes);
        } else {
            do /* a whole character, so that a cut never splits one */
                bytes[length++] = *at++;
            while (length < sizeof bytes && at < end && (*at & 0xC0) == 0x80);
        }
        if (used + length >= size)
            break;
        memcpy(out + used, bytes, length);
        used += length;
    }
    out[used] = '\0';
}

bool xml_attribute(const char *element, const char *name, char *out, size_t size)
{
    *out = '\0';
    if (!element)
        return false;
    for (const char *at = element + strcspn(element, SPACE "/>");;) {
        const char *key = at + strspn(at, SPACE);
        size_t length = strcspn(key, SPACE "=/>");
        at = key + length + strspn(key + length, SPACE);
        if (*at++ != '=')
            return false;
        at += strspn(at, SPACE);
        const char *end = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (!end)
            return false;
        if (length == strlen(name) && !strncmp(key, name, length)) {
            decode(at + 1, end, out, size);
            return true;
        }
        at = end + 1;
    }
}

bool xml_text(const char *element, char *out, size_t size)
{
    const char *tag_end = element ? strchr(element, '>') : NULL;
    *out = '\0';
    if (tag_end && tag_end[-1] != '/')
        decode(tag_end + 1, tag_end + 1 + strcspn(tag_end + 1, "<"), out, size);
    return tag_end != NULL;
}

bool xml_integer(const char *text, int *out)
{
    char *end;
    errno = 0;
    long value = strtol(text, &end, 10);
    if (end == text || *end || errno || value < INT_MIN || value > INT_MAX)
        return false;
    *out = (int)value;
    return true;
}
