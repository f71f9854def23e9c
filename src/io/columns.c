/* Reads vectors as plain columns of numbers, with an optional line of titles. */
#include <string.h>

#include "io/formats.h"
#include "io/part.h"
#include "io/words.h"

typedef struct dialect {
    bool commas; /* a comma separates numbers */
    int64_t columns;
} dialect;

static bool recognise(const nc_input *in)
{
    return !memchr(in->at, '\0', (size_t)(in->end - in->at));
}

static bool is_separator(const dialect *style, char c)
{
    return c == ';' || (c == ',' && style->commas);
}

/* Count the line's numbers, and store as many of them as the file has columns. */
static nestchol_status read_row(const dialect *style, const char **cursor, int64_t line,
                                double *values, int64_t *count)
{
    const char *p = nc_skip_blanks(*cursor);
    for (*count = 0; !nc_ends_data(*p); ++*count) {
        double value = 0;
        const char *end = nc_parse_real(p, &value);
        if (!end || !(nc_ends_word(*end) || is_separator(style, *end)) || isinf(value))
            return nc_bad_number(line, p);
        if (*count < style->columns)
            values[*count] = value;
        p = nc_skip_blanks(end);
        p = nc_skip_blanks(p + is_separator(style, *p));
    }
    *cursor = p;
    return NESTCHOL_OK;
}

static nestchol_status parse_row(const void *context, const char **cursor, int64_t line,
                                 nc_block *block)
{
    const dialect *style = context;
    int64_t count = 0;
    NC_TRY(read_row(style, cursor, line, block->value + block->count, &count));
    if (count != 0 && count != style->columns)
        return NC_BAD_LINE(line, "the count of numbers is %lld, but the first row has %lld",
                           (long long)count, (long long)style->columns);
    block->count += count;
    return NESTCHOL_OK;
}

static bool is_title(const char *word)
{
    word += *word == '"';
    return nc_lower(*word) >= 'a' && nc_lower(*word) <= 'z' && !nc_starts_with(word, "nan") &&
           !nc_starts_with(word, "inf");
}

/* "1,5" may be one number or two. A decimal point among the numbers shows that it is two. */
static bool has_decimal_point(const char *p, const char *end)
{
    bool comment = false;
    for (; p < end && (comment || *p != '.'); p++)
        comment = *p != '\n' && (comment || nc_ends_data(*p));
    return p < end;
}

static nestchol_status read_file(nc_input *in, nc_table *matrix, nc_table *vectors)
{
    (void)matrix;
    const char *first = NULL;
    NC_TRY(nc_peek_data(in, &first));
    if (first && is_title(first)) {
        nc_input_skip_line(in);
        NC_TRY(nc_peek_data(in, &first));
    }
    if (!first)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the file has no numbers");
    dialect style = {.commas = has_decimal_point(first, in->end)};
    int64_t columns = 0;
    NC_TRY(read_row(&style, &first, in->line, NULL, &columns));
    if (columns == 0)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "line %lld has no numbers", (long long)in->line);
    style.columns = columns;
    const nc_grammar grammar = {.parse = parse_row,
                                .context = &style,
                                .per_line = columns,
                                .most_lines = INT64_MAX,
                                .most_values = INT64_MAX};
    int64_t count = 0;
    NC_TRY(nc_parse_part(in, &grammar, vectors, &count));
    vectors->layout = NC_BY_ROWS;
    return nc_table_shape(vectors, count / columns, columns, false);
}

const nc_format nc_columns = {"columns of numbers", recognise, read_file};
