/* Reads Harwell-Boeing and Rutherford-Boeing files: a header of four lines, the matrix by
 * compressed columns, and, under a fifth header line, full or sparse right-hand sides. */
#include <string.h>

#include "io/formats.h"
#include "io/fortran.h"
#include "io/words.h"

/* One table of the file. */
typedef struct part {
    nc_table *table;
    int64_t entries;
    nc_fortran_format values;
} part;

typedef struct header {
    nc_fortran_format pointers, indices;
    part matrix, sides;
} header;

static bool is_one_of(char c, const char *letters)
{
    return c && strchr(letters, nc_lower(c));
}

/* The second line starts with a count, and the third with a type such as RSA. */
static bool recognise(const nc_input *in)
{
    const char *second = memchr(in->at, '\n', (size_t)(in->end - in->at));
    const char *third = second ? memchr(second + 1, '\n', (size_t)(in->end - second - 1)) : NULL;
    if (!third || !nc_is_digit(*nc_skip_blanks(second + 1)))
        return false;
    const char *type = nc_skip_blanks(third + 1);
    return is_one_of(type[0], "ricpq") && is_one_of(type[1], "suhzr") && is_one_of(type[2], "ae") &&
           nc_is_blank(type[3]);
}

/* Consume a line of the header. Its number is then in->line - 1. */
static nestchol_status next_line(nc_input *in, const char **line)
{
    NC_TRY(nc_input_peek_line(in, line));
    if (!*line)
        return NC_BAD_LINE(in->line - 1, "%s", "the file ends within its header");
    nc_input_skip_line(in);
    *line = nc_skip_blanks(*line);
    return NESTCHOL_OK;
}

/* Writers often miscount their lines, so the counts say only whether right-hand sides follow. */
static nestchol_status read_line_counts(const char *p, bool *has_sides)
{
    enum { COUNT_OF_SIDES = 4 };
    for (int k = 0; k <= COUNT_OF_SIDES && *nc_skip_blanks(p) != '\n'; k++) {
        int64_t lines = 0;
        NC_TRY(nc_read_count(&p, 2, "count of lines", &lines));
        *has_sides = k == COUNT_OF_SIDES && lines > 0;
    }
    return NESTCHOL_OK;
}

static nestchol_status read_type_and_sizes(const char *type, part *matrix)
{
    if (is_one_of(type[2], "e"))
        return NC_BAD_LINE(3, "%s", "the matrix is elemental, and only an assembled one will do");
    if (!is_one_of(type[0], "ri"))
        return NC_BAD_LINE(3, "%s",
                           is_one_of(type[0], "c") ? NC_COMPLEX_REFUSAL : NC_PATTERN_REFUSAL);
    if (is_one_of(type[1], "shz"))
        matrix->table->symmetry = is_one_of(type[1], "z") ? NC_SKEW : NC_SYMMETRIC;
    const char *p = nc_skip_word(type);
    int64_t rows = 0, columns = 0;
    NC_TRY(nc_read_count(&p, 3, "number of rows", &rows));
    NC_TRY(nc_read_count(&p, 3, "number of columns", &columns));
    NC_TRY(nc_read_count(&p, 3, "number of entries", &matrix->entries));
    return nc_table_shape(matrix->table, rows, columns, true);
}

/* The type's first letter is F for full vectors, and M for sparse ones like the matrix. */
static nestchol_status read_kind_of_sides(const char *type, int64_t rows, part *sides)
{
    if (!is_one_of(type[0], "fm"))
        return NC_BAD_LINE(5, "%s", "the type of the right-hand sides must start with F or M");
    const char *p = type + strspn(type, "FMGXNfmgxn ");
    int64_t count = 0;
    NC_TRY(nc_read_count(&p, 5, "number of right-hand sides", &count));
    NC_TRY(nc_table_shape(sides->table, rows, count, false));
    if (is_one_of(type[0], "m"))
        return nc_read_count(&p, 5, "number of entries in right-hand sides", &sides->entries);
    sides->table->layout = NC_BY_COLUMNS;
    sides->entries = rows * count;
    return NESTCHOL_OK;
}

static nestchol_status read_header(nc_input *in, header *head)
{
    const char *p = NULL;
    bool has_sides = false;
    NC_TRY(next_line(in, &p)); /* the title */
    NC_TRY(next_line(in, &p));
    NC_TRY(read_line_counts(p, &has_sides));
    NC_TRY(next_line(in, &p));
    NC_TRY(read_type_and_sizes(p, &head->matrix));
    NC_TRY(next_line(in, &p));
    NC_TRY(nc_read_fortran_format(&p, 4, &head->pointers));
    NC_TRY(nc_read_fortran_format(&p, 4, &head->indices));
    NC_TRY(nc_read_fortran_format(&p, 4, &head->matrix.values));
    if (!has_sides)
        return NESTCHOL_OK;
    NC_TRY(nc_read_fortran_format(&p, 4, &head->sides.values));
    NC_TRY(next_line(in, &p));
    return read_kind_of_sides(p, head->matrix.table->rows, &head->sides);
}

/* Steps through an array of numbers from 1 up, as it was read. */
typedef struct walk {
    const char *what;
    int64_t first_line, per_line;
    const nc_triplets *block;
    int64_t within, taken;
} walk;

static nestchol_status read_walk(nc_input *in, const nc_fortran_format *format, int64_t count,
                                 const char *what, walk *numbers)
{
    nc_table array = {0};
    *numbers = (walk){.what = what, .first_line = in->line, .per_line = format->per_line};
    NC_TRY(nc_read_fortran_array(in, format, count, what, &array));
    numbers->block = array.first;
    return NESTCHOL_OK;
}

/* The next number less one, which must lie in [least, most]. No block of an array is empty. */
static nestchol_status take(walk *numbers, int64_t least, int64_t most, int64_t *number)
{
    if (numbers->within == numbers->block->count) {
        numbers->block = numbers->block->next;
        numbers->within = 0;
    }
    const double value = numbers->block->value[numbers->within++] - 1;
    if (value < (double)least || value > (double)most || value != (double)(int64_t)value)
        return NC_BAD_LINE(numbers->first_line + numbers->taken / numbers->per_line,
                           "%.17g is out of range among the %s: it must be from %lld to %lld",
                           value + 1, numbers->what, (long long)least + 1, (long long)most + 1);
    numbers->taken++;
    *number = (int64_t)value;
    return NESTCHOL_OK;
}

static nestchol_status expand_columns(walk *pointers, const nc_table *table, int32_t *column)
{
    int64_t start = 0, end = 0;
    NC_TRY(take(pointers, 0, 0, &start));
    for (int32_t j = 0; j < table->columns; j++) {
        NC_TRY(take(pointers, j + 1 < table->columns ? start : table->count, table->count, &end));
        while (start < end)
            column[start++] = j;
    }
    return NESTCHOL_OK;
}

static nestchol_status place_values(walk *pointers, walk *indices, nc_table *table, nc_arena *arena)
{
    int32_t *row = NC_NEW(arena, int32_t, table->count);
    int32_t *column = NC_NEW(arena, int32_t, table->count);
    NC_CHECK(arena);
    if (table->columns == 0 && table->count > 0)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the header gives entries but no columns");
    NC_TRY(expand_columns(pointers, table, column));
    for (int64_t k = 0, i = 0; k < table->count; k++) {
        NC_TRY(take(indices, 0, table->rows - 1, &i));
        row[k] = (int32_t)i;
    }
    for (nc_triplets *block = table->first; block; block = block->next) {
        block->row = row;
        block->column = column;
        row += block->count;
        column += block->count;
    }
    return NESTCHOL_OK;
}

static nestchol_status read_part(nc_input *in, const header *head, const part *wanted)
{
    nc_table *table = wanted->table;
    if (table->layout != NC_SPARSE)
        return nc_read_fortran_array(in, &wanted->values, wanted->entries, "values", table);
    walk pointers, indices;
    NC_TRY(read_walk(in, &head->pointers, table->columns + 1, "column pointers", &pointers));
    NC_TRY(read_walk(in, &head->indices, wanted->entries, "row indices", &indices));
    NC_TRY(nc_read_fortran_array(in, &wanted->values, wanted->entries, "values", table));
    return place_values(&pointers, &indices, table, in->arena);
}

static nestchol_status read_file(nc_input *in, nc_table *matrix, nc_table *vectors)
{
    nc_table unwanted = {0};
    header head = {.matrix.table = matrix ? matrix : &unwanted, .sides.table = vectors};
    NC_TRY(read_header(in, &head));
    NC_TRY(read_part(in, &head, &head.matrix));
    return vectors->present ? read_part(in, &head, &head.sides) : NESTCHOL_OK;
}

const nc_format nc_harwell_boeing = {"Harwell-Boeing", recognise, read_file};
