#include "io/fortran.h"

#include <stdio.h>
#include <string.h>

#include "io/lines.h"
#include "io/words.h"

enum { WIDEST_FIELD = 100, LARGEST_NUMBER = 9999 };

/* Copy the text without its blanks, which Fortran ignores, in lower case and with a newline. */
static bool squeeze(const char *begin, const char *end, char text[WIDEST_FIELD + 1])
{
    int length = 0;
    for (; begin < end && length < WIDEST_FIELD; begin++)
        if (!nc_is_blank(*begin))
            text[length++] = nc_lower(*begin);
    text[length] = '\n';
    return begin == end;
}

static int small_number(const char **cursor, int fallback)
{
    if (!nc_is_digit(**cursor))
        return fallback;
    int number = 0;
    for (; nc_is_digit(**cursor) && number <= LARGEST_NUMBER; ++*cursor)
        number = 10 * number + (**cursor - '0');
    return number;
}

static bool accept(const char **cursor, const char *characters)
{
    const bool found = **cursor && strchr(characters, **cursor);
    *cursor += found;
    return found;
}

/* An optional "kP" or "kP,". */
static void parse_scale(const char **cursor, int *scale)
{
    const char *p = *cursor;
    const int sign = accept(&p, "-") ? -1 : 1, size = small_number(&p, 0);
    if (accept(&p, "p")) {
        accept(&p, ",");
        *scale = sign * size;
        *cursor = p;
    }
}

/* [kP[,]] [count] [( [kP[,]]] letter width [.decimals [Ee]], up to a closing parenthesis. */
static bool parse_format(const char *p, nc_fortran_format *format)
{
    *format = (nc_fortran_format){0};
    parse_scale(&p, &format->scale);
    format->per_line = small_number(&p, 1);
    if (accept(&p, "("))
        parse_scale(&p, &format->scale);
    const bool integer = accept(&p, "i");
    if (!integer && !accept(&p, "edfg"))
        return false;
    accept(&p, "sn");
    format->width = small_number(&p, 0);
    const int decimals = accept(&p, ".") ? small_number(&p, 0) : 0;
    format->decimals = integer ? 0 : decimals;
    if (accept(&p, "e"))
        small_number(&p, 0);
    return *p == ')' && format->per_line > 0 && format->width > 0 && format->width <= WIDEST_FIELD;
}

nestchol_status nc_read_fortran_format(const char **cursor, int64_t line, nc_fortran_format *format)
{
    const char *const begin = nc_skip_blanks(*cursor), *end = begin;
    if (*begin != '(')
        return NC_BAD_LINE(line, "%s", "a Fortran format such as (16I5) is missing");
    int depth = 0;
    do {
        depth += (*end == '(') - (*end == ')');
    } while (*++end != '\n' && depth > 0);
    char text[WIDEST_FIELD + 1];
    if (!squeeze(begin, end, text) || !parse_format(text + 1, format)) {
        const nc_quote quote = nc_quote_word(text);
        return NC_BAD_LINE(
            line, "the Fortran format '%s' is not one repeated I, E, D, F or G field", quote.text);
    }
    *cursor = end;
    return NESTCHOL_OK;
}

/* Spell out an exponent that Fortran leaves implicit: that of "1.5-100", or the scale factor's. */
static void complete_exponent(char *text, int scale)
{
    char *p = text + (*text == '-' || *text == '+');
    p += strspn(p, "0123456789.");
    if (*p == '-' || *p == '+') {
        memmove(p + 1, p, (size_t)((char *)rawmemchr(p, '\n') - p) + 1);
        *p = 'e';
    } else if (*p == '\n' && p > text && scale != 0) {
        snprintf(p, NC_NUMBER_BYTES, "e%d\n", -scale);
    }
}

static nestchol_status parse_field(const nc_fortran_format *format, const char *begin,
                                   const char *end, int64_t line, double *value)
{
    char text[WIDEST_FIELD + NC_NUMBER_BYTES + NC_READ_AHEAD] = "";
    if (!squeeze(begin, end, text))
        return NC_BAD_LINE(line, "a field is wider than %d characters", WIDEST_FIELD);
    complete_exponent(text, format->scale);
    const char *stop = nc_parse_real(text, value);
    if (!stop || *stop != '\n' || isinf(*value))
        return nc_bad_number(line, text);
    /* Fortran would put a point before the last digits, which a C program never means. */
    if (format->decimals > 0 && *value != 0 && !strchr(text, '.'))
        return NC_BAD_LINE(line, "'%.*s' is ambiguous under a format with %d decimals: add a point",
                           (int)(stop - text), text, format->decimals);
    return NESTCHOL_OK;
}

/* Whether blanks part the line into so many numbers. The blank of "1.0E 01" parts nothing. */
static bool is_parted(const char *p, int64_t fields)
{
    for (p = nc_skip_blanks(p); *p != '\n'; p = nc_skip_blanks(p), fields--) {
        p = nc_skip_word(p);
        if (!nc_is_digit(p[-1]) && p[-1] != '.')
            return false;
    }
    return fields == 0;
}

typedef struct section {
    const nc_fortran_format *format;
    int64_t first_line, count;
} section;

/* Fields may touch, so their columns define them. But many programs write other widths than they
 * declare, so where blanks part a line into the right number of words, those are the fields. */
static nestchol_status parse_card(const void *context, const char **cursor, int64_t line,
                                  nc_triplets *block)
{
    const section *array = context;
    const nc_fortran_format *format = array->format;
    const int64_t left = array->count - (line - array->first_line) * format->per_line;
    const int64_t fields = left < format->per_line ? left : format->per_line;
    const char *p = *cursor, *const line_end = rawmemchr(p, '\n');
    const bool parted = is_parted(p, fields);
    for (int64_t k = 0; k < fields; k++) {
        const char *begin = parted ? nc_skip_blanks(p) : p;
        if (parted)
            p = nc_skip_word(begin);
        else
            p = line_end - begin > format->width ? begin + format->width : line_end;
        double value = 0;
        NC_TRY(parse_field(format, begin, p, line, &value));
        block->value[block->count++] = value;
    }
    *cursor = line_end;
    return NESTCHOL_OK;
}

nestchol_status nc_read_fortran_array(nc_input *in, const nc_fortran_format *format, int64_t count,
                                      const char *what, nc_table *table)
{
    const section array = {format, in->line, count};
    const nc_grammar grammar = {.parse = parse_card,
                                .context = &array,
                                .per_line = format->per_line,
                                .most_lines = (count + format->per_line - 1) / format->per_line,
                                .most_values = count};
    NC_TRY(nc_parse_lines(in, &grammar, table));
    if (table->count < count)
        return NC_BAD_LINE(in->line - 1, "the file ends after %lld of the %lld %s",
                           (long long)table->count, (long long)count, what);
    return NESTCHOL_OK;
}
