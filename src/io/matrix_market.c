/* Reads Matrix Market files: a banner, comments, a line of sizes, and one entry a line. */
#include <string.h>

#include "io/formats.h"
#include "io/part.h"
#include "io/words.h"

typedef struct header {
    bool vector; /* the object "vector", which has no column numbers */
    nc_table *table;
    int64_t entries;
} header;

typedef struct keyword {
    const char *word;
    int meaning;
} keyword;

enum { REAL, COMPLEX, PATTERN };

static const keyword objects[] = {{"matrix", false}, {"vector", true}, {0}};
static const keyword layouts[] = {{"coordinate", NC_SPARSE}, {"array", NC_BY_COLUMNS}, {0}};
static const keyword fields[] = {{"real", REAL},
                                 {"double", REAL},
                                 {"integer", REAL},
                                 {"unsigned-integer", REAL},
                                 {"complex", COMPLEX},
                                 {"pattern", PATTERN},
                                 {0}};
static const keyword symmetries[] = {{"general", NC_GENERAL},
                                     {"symmetric", NC_SYMMETRIC},
                                     {"hermitian", NC_SYMMETRIC},
                                     {"skew-symmetric", NC_SKEW},
                                     {0}};

/* What follows "%%MatrixMarket" if this line is a banner, or NULL. */
static const char *after_mark(const char *line)
{
    const char *mark = nc_skip_blanks(line);
    const char *name = nc_skip_blanks(mark + strspn(mark, "%"));
    return name > mark && nc_starts_with(name, "matrixmarket") ? name + strlen("matrixmarket")
                                                               : NULL;
}

/* Blank lines and comments may come before the banner. */
static bool recognise(const nc_input *in)
{
    const char *line = in->at;
    while (!after_mark(line)) {
        const char *end = memchr(line, '\n', (size_t)(in->end - line));
        if (!end || !nc_ends_data(*nc_skip_blanks(line)))
            return false;
        line = end + 1;
    }
    return true;
}

static nestchol_status read_keyword(const char **cursor, int64_t line, const keyword *choices,
                                    int *meaning)
{
    const char *word = nc_skip_blanks(*cursor);
    *cursor = nc_skip_word(word);
    for (const keyword *choice = choices; choice->word; choice++) {
        if (word + strlen(choice->word) == *cursor && nc_starts_with(word, choice->word)) {
            *meaning = choice->meaning;
            return NESTCHOL_OK;
        }
    }
    const nc_quote quote = nc_quote_word(word);
    return NC_BAD_LINE(line, "the banner has '%s' where a word such as '%s' or '%s' belongs",
                       quote.text, choices[0].word, choices[1].word);
}

static nestchol_status read_banner(nc_input *in, header *head)
{
    const char *p = NULL;
    for (; !p; nc_input_skip_line(in)) {
        NC_TRY(nc_input_peek_line(in, &p));
        p = after_mark(p);
    }
    const int64_t line = in->line - 1;
    int vector = 0, layout = 0, field = 0, symmetry = 0;
    NC_TRY(read_keyword(&p, line, objects, &vector));
    NC_TRY(read_keyword(&p, line, layouts, &layout));
    NC_TRY(read_keyword(&p, line, fields, &field));
    if (field != REAL)
        return NC_BAD_LINE(line, "%s", field == COMPLEX ? NC_COMPLEX_REFUSAL : NC_PATTERN_REFUSAL);
    NC_TRY(read_keyword(&p, line, symmetries, &symmetry));
    head->vector = vector;
    head->table->layout = (nc_layout)layout;
    head->table->symmetry = (nc_symmetry)symmetry;
    return NESTCHOL_OK;
}

static nestchol_status expect_line_end(const char *p, int64_t line, const char *after)
{
    p = nc_skip_blanks(p);
    if (nc_ends_data(*p))
        return NESTCHOL_OK;
    const nc_quote quote = nc_quote_word(p);
    return NC_BAD_LINE(line, "'%s' follows the %s, where the line should end", quote.text, after);
}

static nestchol_status read_sizes(nc_input *in, header *head, bool square)
{
    nc_table *table = head->table;
    const char *p = NULL;
    int64_t rows = 0, columns = 1;
    NC_TRY(nc_peek_data(in, &p));
    if (!p)
        return NC_BAD_LINE(in->line, "%s", "the file ends before its line of sizes");
    NC_TRY(nc_read_count(&p, in->line, "number of rows", &rows));
    if (!head->vector)
        NC_TRY(nc_read_count(&p, in->line, "number of columns", &columns));
    if (table->layout == NC_SPARSE)
        NC_TRY(nc_read_count(&p, in->line, "number of entries", &head->entries));
    NC_TRY(expect_line_end(p, in->line, "sizes"));
    nc_input_skip_line(in);
    if (square && columns == 1 && rows != 1)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "this is a vector (%lld x 1), not a square matrix",
                       (long long)rows);
    NC_TRY(nc_table_shape(table, rows, columns, square || table->symmetry != NC_GENERAL));
    if (table->layout != NC_SPARSE)
        head->entries = table->symmetry ? rows * (rows + table->symmetry) / 2 : rows * columns;
    return NESTCHOL_OK;
}

/* Any spelling of an index but plain digits, and any fault. */
__attribute__((noinline)) static nestchol_status read_unusual_index(const char **cursor,
                                                                    int64_t line, const char *what,
                                                                    int64_t size, int32_t *index)
{
    int64_t number = 0;
    NC_TRY(nc_read_count(cursor, line, what, &number));
    if (number < 1 || number > size)
        return NC_BAD_LINE(line, "the %s %lld is out of range: it must be from 1 to %lld", what,
                           (long long)number, (long long)size);
    *index = (int32_t)(number - 1);
    return NESTCHOL_OK;
}

static inline nestchol_status read_index(const char **cursor, int64_t line, const char *what,
                                         int64_t size, int32_t *index)
{
    const char *const word = nc_skip_blanks(*cursor), *p = word;
    uint64_t number = 0;
    for (; nc_is_digit(*p); p++)
        number = 10 * number + (uint64_t)(*p - '0');
    if (number - 1 >= (uint64_t)size || p - word > 10 || !nc_is_blank(*p))
        return read_unusual_index(cursor, line, what, size, index);
    *index = (int32_t)(number - 1);
    *cursor = p + 1;
    return NESTCHOL_OK;
}

static nestchol_status parse_entry(const void *context, const char **cursor, int64_t line,
                                   nc_triplets *block)
{
    const header *head = context;
    const int64_t k = block->count;
    const char *p = nc_skip_blanks(*cursor);
    if (nc_ends_data(*p))
        return NESTCHOL_OK;
    if (block->row) {
        NC_TRY(read_index(&p, line, "row index", head->table->rows, &block->row[k]));
        block->column[k] = 0;
        if (!head->vector)
            NC_TRY(read_index(&p, line, "column index", head->table->columns, &block->column[k]));
        p = nc_skip_blanks(p);
    }
    const char *end = nc_parse_real(p, &block->value[k]);
    if (!end || !nc_ends_word(*end) || isinf(block->value[k]))
        return nc_bad_number(line, p);
    block->count++;
    *cursor = end;
    return *end == '\n' ? NESTCHOL_OK : expect_line_end(end, line, "value");
}

static nestchol_status read_file(nc_input *in, nc_table *matrix, nc_table *vectors)
{
    header head = {.table = matrix ? matrix : vectors};
    NC_TRY(read_banner(in, &head));
    NC_TRY(read_sizes(in, &head, matrix));
    const nc_grammar grammar = {.parse = parse_entry,
                                .context = &head,
                                .per_line = 1,
                                .sparse = head.table->layout == NC_SPARSE,
                                .most_lines = INT64_MAX,
                                .most_values = head.entries};
    int64_t count = 0;
    NC_TRY(nc_parse_part(in, &grammar, head.table, &count));
    if (count < head.entries)
        return NC_BAD_LINE(in->line - 1,
                           "the file ends after %lld of the %lld entries that the header gives",
                           (long long)count, (long long)head.entries);
    return NESTCHOL_OK;
}

const nc_format nc_matrix_market = {"Matrix Market", recognise, read_file};
