/* Reads the XML that an xmlbot server writes: elements, attributes, text and references. */
#ifndef XMLSCAN_H
#define XMLSCAN_H

#include <stdbool.h>
#include <stddef.h>

/* An element is a pointer to the '<' of its start tag, in a string that ends in NUL. */

/* The first element that starts at or after `from`, or NULL. */
const char *xml_next(const char *from);

/* The first element of this name that starts at or after `from`, or NULL. */
const char *xml_find(const char *from, const char *name);

bool xml_is(const char *element, const char *name);

/* These take a NULL element too. They write UTF-8, cut to fit, or "" and return false. */
bool xml_attribute(const char *element, const char *name, char *out, size_t size);
bool xml_text(const char *element, char *out, size_t size);

/* Returns false unless the text is a whole number that fits an int. */
bool xml_integer(const char *text, int *out);

#endif
