/* A piece of a file, as a message may show it. */
#ifndef NC_IO_QUOTE_H
#define NC_IO_QUOTE_H

/* The start of a text, fit for a message: all but printable ASCII is escaped. */
typedef struct nc_quote {
    char text[64];
} nc_quote;

nc_quote nc_quote_text(const char *begin, const char *end);

#endif
