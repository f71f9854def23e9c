#include "io/words.h"

#include <string.h>

bool nc_starts_with(const char *text, const char *prefix)
{
    while (*prefix && nc_lower(*text) == *prefix) {
        text++;
        prefix++;
    }
    return !*prefix;
}

/* A second point, an apostrophe, or a no-break space in Latin-1 or UTF-8, and then a digit. */
static bool has_thousands_separator(const char *end)
{
    static const char *const marks[] = {".", "'", "\xa0", "\xc2\xa0", "\xe2\x80\xaf"};
    for (size_t k = 0; k < sizeof marks / sizeof *marks; k++)
        if (nc_starts_with(end, marks[k]) && nc_is_digit(end[strlen(marks[k])]))
            return true;
    return false;
}

static const char *why_not_a_number(const char *word)
{
    double value = 0;
    const char *end = nc_parse_real(word, &value);
    const char *unsigned_word = word + (*word == '-' || *word == '+');
    if (nc_starts_with(unsigned_word, "nan") || nc_starts_with(unsigned_word, "inf"))
        return "is not finite";
    if (end && isinf(value))
        return "is too large for double precision";
    if (end && end[0] == ',' && nc_is_digit(end[1]))
        return "has a comma: write numbers with a decimal point and no thousands separators, and "
               "blanks or semicolons between them";
    if (end && has_thousands_separator(end))
        return "has a thousands separator: remove it";
    return "is not a number";
}

nestchol_status nc_bad_number(int64_t line, const char *word)
{
    if (nc_ends_word(*word))
        return NC_BAD_LINE(line, "%s", "a value is missing");
    const nc_quote quote = nc_quote_word(word);
    return NC_BAD_LINE(line, "'%s' %s", quote.text, why_not_a_number(word));
}

nestchol_status nc_read_count(const char **cursor, int64_t line, const char *what, int64_t *count)
{
    const char *word = nc_skip_blanks(*cursor);
    if (nc_ends_data(*word))
        return NC_BAD_LINE(line, "the %s is missing", what);
    double value = 0;
    const char *end = nc_parse_real(word, &value);
    const bool whole = end && nc_ends_word(*end) && value >= 0 && value == floor(value);
    if (!whole || value >= 0x1p53) {
        const nc_quote quote = nc_quote_word(word);
        return NC_BAD_LINE(line, "the %s is '%s', which is %s", what, quote.text,
                           whole ? "too large" : "not a whole number from 0 up");
    }
    *count = (int64_t)value;
    *cursor = end;
    return NESTCHOL_OK;
}

nestchol_status nc_check_comment(int64_t line, const char *word)
{
    static const char *const errors[] = {"#div/0!", "#n/a",  "#name?",  "#null!",
                                         "#num!",   "#ref!", "#value!", "#spill!"};
    for (size_t k = 0; *word == '#' && k < sizeof errors / sizeof *errors; k++)
        if (nc_starts_with(word, errors[k]))
            return nc_bad_number(line, word);
    return NESTCHOL_OK;
}

nestchol_status nc_peek_data(nc_input *in, const char **word)
{
    for (;; nc_input_skip_line(in)) {
        NC_TRY(nc_input_peek_line(in, word));
        if (!*word)
            return NESTCHOL_OK;
        *word = nc_skip_blanks(*word);
        if (!nc_ends_data(**word))
            return NESTCHOL_OK;
        NC_TRY(nc_check_comment(in->line, *word));
    }
}
