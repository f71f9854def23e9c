/* Reads vectors as plain columns of numbers, with an optional line of titles. */
#include <string.h>

#include "io/formats.h"
#include "io/part.h"
#include "io/words.h"

#define DIGITS "0123456789"
#define ENDS_OF_DATA "\n%#"

typedef struct dialect {
    char separator; /* ';' or ',', with any blanks around it; or ' ' for blanks alone */
    int64_t columns;
} dialect;

static bool recognise(const nc_input *in)
{
    return !memchr(in->at, '\0', (size_t)(in->end - in->at));
}

/* Such as the 034.5 of "1 034.5" or "1,034.5", where `before` is the number that precedes it. */
static bool is_group_of_thousands(const char *before, const char *word)
{
    if (*word != '0' || !before || strspn(word, DIGITS) != 3)
        return false;
    before += *before == '-' || *before == '+';
    const size_t digits = strspn(before, DIGITS);
    return *before != '0' && digits <= 3 && before + digits + 1 == word &&
           (word[-1] == ' ' || word[-1] == ',');
}

static nestchol_status refuse_gap(int64_t line, const char *number, const char *next,
                                  const char *fix)
{
    const nc_quote quote = nc_quote_text(number, nc_skip_word(next));
    return NC_BAD_LINE(line, "'%s' may be one number or two: remove thousands separators, %s",
                       quote.text, fix);
}

/* Count the line's numbers, and store as many of them as the file has columns. */
static nestchol_status read_row(const dialect *style, const char **cursor, int64_t line,
                                double *values, int64_t *count)
{
    const char *p = nc_skip_blanks(*cursor), *before = NULL;
    for (*count = 0; !nc_ends_data(*p); ++*count) {
        double value = 0;
        const char *end = nc_parse_real(p, &value);
        if (!end || !(nc_ends_word(*end) || *end == style->separator) || isinf(value))
            return nc_bad_number(line, p);
        if (is_group_of_thousands(before, p))
            return refuse_gap(line, before, p, "or leading zeros");
        if (*count < style->columns)
            values[*count] = value;
        before = p;
        p = nc_skip_blanks(end);
        if (*p == style->separator)
            p = nc_skip_blanks(p + 1);
        else if (style->separator != ' ' && !nc_ends_data(*p))
            return refuse_gap(line, before, p, "and part all columns in the same way");
    }
    *cursor = p;
    return *p == '#' ? nc_check_comment(line, p) : NESTCHOL_OK;
}

static nestchol_status parse_row(const void *context, const char **cursor, int64_t line,
                                 nc_triplets *block)
{
    const dialect *style = context;
    int64_t count = 0;
    NC_TRY(read_row(style, cursor, line, block->value + block->count, &count));
    if (count != 0 && count != style->columns)
        return NC_BAD_LINE(line, "the count of numbers is %lld, but the first row has %lld%s",
                           (long long)count, (long long)style->columns,
                           style->separator == ',' ? "; remove any commas within numbers" : "");
    block->count += count;
    return NESTCHOL_OK;
}

static bool is_title(const char *word)
{
    word += *word == '"';
    return nc_lower(*word) >= 'a' && nc_lower(*word) <= 'z' && !nc_starts_with(word, "nan") &&
           !nc_starts_with(word, "inf") && !nc_starts_with(word, "n/a");
}

/* Past "1" and any groups such as ",234" that follow it, with `mark` for the comma. */
static const char *skip_grouped_digits(const char *p, char mark)
{
    const size_t lead = strspn(p, DIGITS);
    const bool groups = lead >= 1 && lead <= 3 && *p != '0';
    for (p += lead; groups && *p == mark && strspn(p + 1, DIGITS) == 3;)
        p += strlen(",234");
    return p;
}

/* Whether the row could be one number with these marks, such as 1.234,5 or 1,234.5. */
static bool is_one_number(const char *p, char thousands, char decimal)
{
    p = skip_grouped_digits(p + (*p == '-' || *p == '+'), thousands);
    if (*p == decimal)
        p += 1 + strspn(p + 1, DIGITS);
    if (nc_lower(*p) == 'e')
        p += 1 + strspn(p + 1, "+-" DIGITS);
    return nc_ends_data(*nc_skip_blanks(p));
}

/* "1,5" may be one number or two. A row that has a decimal point, and cannot be one number, shows
 * that it is two. */
static bool commas_separate(const char *p, const char *end)
{
    for (const char *stop; (stop = memchr(p, '\n', (size_t)(end - p))); p = stop + 1) {
        p = nc_skip_blanks(p);
        if (memchr(p, '.', strcspn(p, ENDS_OF_DATA)) && !is_one_number(p, '.', ',') &&
            !is_one_number(p, ',', '.'))
            return true;
    }
    return false;
}

/* A file has one separator. Where semicolons or blanks part the first row, a comma is within a
 * number. */
static char find_separator(const char *row, const char *end)
{
    const char *const stop = row + strcspn(row, ENDS_OF_DATA);
    if (memchr(row, ';', (size_t)(stop - row)))
        return ';';
    for (const char *p = nc_skip_word(row); p < stop; p = nc_skip_word(nc_skip_blanks(p)))
        if (nc_skip_blanks(p) < stop && p[-1] != ',' && *nc_skip_blanks(p) != ',')
            return ' ';
    return memchr(row, ',', (size_t)(stop - row)) && commas_separate(row, end) ? ',' : ' ';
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
    dialect style = {.separator = find_separator(first, in->end)};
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
