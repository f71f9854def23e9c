/* The words of a line that ends in a newline, and messages that quote them. */
#ifndef NC_IO_WORDS_H
#define NC_IO_WORDS_H

#include <math.h>

#include "io/input.h"
#include "io/number.h"
#include "io/quote.h"

/* Refuse the file, naming the line. */
#define NC_BAD_LINE(line, format, ...)                                                             \
    NC_FAIL(NESTCHOL_BAD_INPUT, "line %lld: " format, (long long)(line), __VA_ARGS__)

static inline bool nc_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool nc_ends_word(char c)
{
    return nc_is_blank(c) || c == '\n';
}

static inline const char *nc_skip_blanks(const char *p)
{
    while (nc_is_blank(*p))
        p++;
    return p;
}

static inline const char *nc_skip_word(const char *p)
{
    while (!nc_ends_word(*p))
        p++;
    return p;
}

/* Whether only a comment, or nothing, is left of the line at a character that is not blank. */
static inline bool nc_ends_data(char c)
{
    return c == '\n' || c == '%' || c == '#';
}

/* In ASCII, whatever the locale. */
static inline char nc_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether the text starts with `prefix`, which is in lower case, in either case. */
bool nc_starts_with(const char *text, const char *prefix);

static inline nc_quote nc_quote_word(const char *word)
{
    return nc_quote_text(word, nc_skip_word(word));
}

/* Refuse a word that should have been a finite number, with the likely cause. */
nestchol_status nc_bad_number(int64_t line, const char *word);

/* Read a whole number that is not negative, in any spelling, and move the cursor past it.
 * `what` names it in messages. */
nestchol_status nc_read_count(const char **cursor, int64_t line, const char *what, int64_t *count);

/* Refuse a spreadsheet's error, such as #N/A, which would pass for a comment. */
nestchol_status nc_check_comment(int64_t line, const char *word);

/* Skip blank lines and comments, and peek at the next line's first word; NULL if none is left. */
nestchol_status nc_peek_data(nc_input *in, const char **word);

#endif
