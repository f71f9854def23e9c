/* Reads PETSc binary files. */
#include "io/petsc.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "io/formats.h"
#include "io/part.h"
#include "io/precision.h"

/* An array is trusted to be this many times as long as the part of it that has arrived. */
enum { GROWTH = 64 };

#define AMBIGUOUS(what)                                                                            \
    NC_FAIL(NESTCHOL_BAD_INPUT, "the values may be " what ", and PETSc's format does not tell: "   \
                                "if the data are whole and real, save them as Matrix Market")

typedef struct stream {
    nc_input *in;
    int integer_bytes;
    int value_bytes;  /* 0 until the first values have shown it */
    bool unconfirmed; /* the file ends with those, so a cut may have set their size */
} stream;

typedef struct bytes {
    char *data;
    int64_t size, capacity;
} bytes;

static int64_t decode_integer(const char *p, int size)
{
    uint32_t narrow = 0;
    uint64_t wide = 0;
    memcpy(size == 4 ? (void *)&narrow : (void *)&wide, p, size == 4 ? 4 : 8);
    return size == 4 ? (int32_t)be32toh(narrow) : (int64_t)be64toh(wide);
}

static double decode_value(const char *p, int size)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)decode_integer(p, 4)};
    const union {
        int64_t bits;
        double value;
    } wide = {decode_integer(p, size)};
    return size == 4 ? narrow.value : wide.value;
}

/* The class of the object that the window starts with, or 0. */
static int64_t class_at(const nc_input *in, int integer_bytes)
{
    const int64_t id = in->end - in->at < integer_bytes ? 0 : decode_integer(in->at, integer_bytes);
    return id >= NC_PETSC_FIRST_CLASS && id <= NC_PETSC_LAST_CLASS ? id : 0;
}

static bool recognise(const nc_input *in)
{
    return class_at(in, 4) || class_at(in, 8);
}

/* Make sure that the window holds an object's header, if the file does. */
static nestchol_status look_ahead(nc_input *in)
{
    return in->end - in->at < 4 * (int64_t)sizeof(int64_t) ? nc_input_refill(in) : NESTCHOL_OK;
}

/* Read until the array has `size` bytes, with room for up to `room`. */
static nestchol_status extend(nc_input *in, bytes *array, int64_t size, int64_t room,
                              const char *what)
{
    while (array->size < size) {
        NC_TRY(look_ahead(in));
        const int64_t held = in->end - in->at;
        const int64_t more = held < size - array->size ? held : size - array->size;
        if (more == 0)
            return NC_FAIL(NESTCHOL_BAD_INPUT, "the file ends within the %s", what);
        if (!array->data || array->size + more > array->capacity) {
            const int64_t trusted = GROWTH * (array->size + more);
            array->capacity = trusted < room ? trusted : room;
            array->data = NC_COPY(in->arena, char, array->capacity, array->data, array->size);
            NC_CHECK(in->arena);
        }
        memcpy(array->data + array->size, in->at, (size_t)more);
        array->size += more;
        in->at += more;
    }
    return look_ahead(in);
}

/* Pass over the other parts. */
static nestchol_status skip(nc_input *in, int64_t size, const char *what)
{
    if (size == 0)
        return NESTCHOL_OK;
    if (size > in->size - nc_input_offset(in))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the file ends within the %s", what);
    return nc_input_seek(in, nc_input_offset(in) + size, in->size);
}

/* This process's part of an array whose items have `size` bytes, with `room` bytes for each. */
static nestchol_status read_part(nc_input *in, nc_part part, int size, int room, const char *what,
                                 bytes *array)
{
    NC_TRY(skip(in, part.before * size, what));
    NC_TRY(extend(in, array, part.count * size, part.count * room, what));
    return skip(in, (part.total - part.before - part.count) * size, what);
}

static nestchol_status read_header(stream *file, int count, int64_t *numbers)
{
    nc_input *in = file->in;
    if (in->end - in->at < (int64_t)count * file->integer_bytes)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the file ends within a header");
    for (int k = 0; k < count; k++, in->at += file->integer_bytes) {
        numbers[k] = decode_integer(in->at, file->integer_bytes);
        if (numbers[k] < (k == 3 ? NC_PETSC_DENSE : 0))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "a header gives the negative size %lld",
                           (long long)numbers[k]);
    }
    return NESTCHOL_OK;
}

/* Integers from 0 to `most`, decoded in place. */
static nestchol_status read_integers(stream *file, nc_part part, int64_t most, const char *what,
                                     int32_t **integers)
{
    const int size = file->integer_bytes;
    bytes array = {0};
    NC_TRY(read_part(file->in, part, size, size, what, &array));
    for (int64_t k = 0; k < part.count; k++) {
        const int64_t wide = decode_integer(array.data + k * size, size);
        if (wide < 0 || wide > most)
            return NC_FAIL(NESTCHOL_BAD_INPUT,
                           "%lld is out of range among the %s: it must be from 0 to %lld",
                           (long long)wide, what, (long long)most);
        const int32_t narrow = (int32_t)wide;
        memcpy(array.data + k * (int64_t)sizeof narrow, &narrow, sizeof narrow);
    }
    *integers = (int32_t *)array.data;
    return NESTCHOL_OK;
}

/* Every process judges the same leading values, of the `size` bytes at `values`. */
static nestchol_status check_type(const stream *file, const char *values, int64_t size)
{
    const int64_t words = NC_MIN(size, NC_WINDOW_BYTES) / 4;
    if (file->value_bytes == 4 && file->unconfirmed && !nc_look_like_floats(values, words))
        return AMBIGUOUS("in single precision, or doubles that are cut short");
    if (file->value_bytes == 8 && nc_look_like_complex_floats(values, words))
        return AMBIGUOUS("complex in single precision");
    return NESTCHOL_OK;
}

/* The values have the size at which the file ends, or the next object starts, right after them.
 * One process reads them on the way. Ranks only look, and go back. */
static nestchol_status read_unsized_values(stream *file, int64_t count, bytes *array)
{
    nc_input *in = file->in;
    const int64_t start = nc_input_offset(in);
    for (int size = 4; size <= 16; size *= 2) {
        const char *what = size < 16 ? "values" : "values, or stray bytes follow them";
        NC_TRY(in->reducer ? skip(in, start + count * size - nc_input_offset(in), what)
                           : extend(in, array, count * size, count * (size < 8 ? 8 : size), what));
        if (in->at == in->end || class_at(in, file->integer_bytes)) {
            file->value_bytes = size;
            file->unconfirmed = in->at == in->end;
            if (size == 16)
                return NC_FAIL(NESTCHOL_BAD_INPUT, NC_COMPLEX_REFUSAL);
            if (in->reducer)
                NC_TRY(nc_input_seek(in, start, in->size));
            return check_type(file, in->reducer ? in->at : array->data, count * size);
        }
    }
    return NC_FAIL(NESTCHOL_BAD_INPUT, "the values are in neither single nor double precision");
}

/* Append a block of values to the table. They are decoded in place, from the last. */
static nestchol_status read_values(stream *file, nc_part part, nc_table *table)
{
    bytes array = {0};
    if (!file->value_bytes && part.total > 0)
        NC_TRY(read_unsized_values(file, part.total, &array));
    NC_TRY(read_part(file->in, part, file->value_bytes, 8, "values", &array));
    for (int64_t k = part.count - 1, at = array.size; at > 0; k--) {
        at -= file->value_bytes;
        const double value = decode_value(array.data + at, file->value_bytes);
        if (!isfinite(value))
            return NC_FAIL(NESTCHOL_BAD_INPUT,
                           "value %lld, counted from 0, is %g, which is not finite",
                           (long long)(part.before + k), value);
        memcpy(array.data + k * (int64_t)sizeof value, &value, sizeof value);
    }
    nc_triplets *block = NC_NEW(file->in->arena, nc_triplets, 1);
    NC_CHECK(file->in->arena);
    *block =
        (nc_triplets){.count = part.count, .position = part.before, .value = (double *)array.data};
    nc_table_append(table, block);
    return NESTCHOL_OK;
}

/* With a positive diagonal, and symmetric by a hash in which mirror images cancel. */
static bool could_be_definite(const nc_triplets *block)
{
    uint64_t skew = 0;
    for (int64_t p = 0; p < block->count; p++) {
        const int32_t i = block->row[p], j = block->column[p];
        uint64_t bits = 0;
        memcpy(&bits, &block->value[p], sizeof bits);
        if (i == j && block->value[p] <= 0)
            return false;
        if (i != j && block->value[p] != 0)
            skew ^= nc_fold(nc_pair_hash(i, j), bits);
    }
    return skew == 0;
}

/* Half of a Hermitian matrix's values fill the place of a real one's. Value 2 p + 1 is then the
 * imaginary part of entry p, and zero on the diagonal. The solver would refuse what this finds, so
 * readers of a part need not look. */
static bool may_be_half_of_complex(const nc_triplets *block)
{
    bool found = false;
    for (int64_t p = 0; 2 * p + 1 < block->count; p++) {
        if (block->row[p] != block->column[p])
            continue;
        if (block->value[2 * p + 1] != 0)
            return false;
        found = true;
    }
    return found && !could_be_definite(block);
}

static nestchol_status read_sparse(stream *file, int64_t entries, nc_table *table)
{
    const nc_part rows = nc_part_of_rows(file->in->reducer, table->rows);
    int32_t *length = NULL, *column = NULL;
    NC_TRY(read_integers(file, rows, INT32_MAX, "row lengths", &length));
    int64_t sum = 0;
    for (int64_t i = 0; i < rows.count; i++)
        sum += length[i];
    nc_part mine;
    NC_TRY(nc_place_part(file->in, sum, &mine));
    if (mine.total != entries)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the rows have %lld entries, but the header gives %lld",
                       (long long)mine.total, (long long)entries);
    NC_TRY(read_integers(file, mine, table->columns - 1, "column indices", &column));
    NC_TRY(read_values(file, mine, table));
    int32_t *row = NC_NEW(file->in->arena, int32_t, mine.count);
    NC_CHECK(file->in->arena);
    table->last->row = row;
    table->last->column = column;
    for (int32_t i = 0; i < rows.count; i++)
        for (int32_t k = 0; k < length[i]; k++)
            *row++ = (int32_t)rows.before + i;
    if (file->unconfirmed && !file->in->reducer && may_be_half_of_complex(table->last))
        return AMBIGUOUS("complex and cut short");
    return NESTCHOL_OK;
}

static nestchol_status read_dense(stream *file, nc_table *table)
{
    const nc_part rows = nc_part_of_rows(file->in->reducer, table->rows);
    const int64_t width = table->columns;
    return read_values(file, (nc_part){rows.before * width, rows.count * width, rows.total * width},
                       table);
}

static nestchol_status read_matrix(stream *file, bool square, nc_table *table)
{
    int64_t head[4];
    NC_TRY(read_header(file, 4, head));
    NC_TRY(nc_table_shape(table, head[1], head[2], square));
    const bool dense = head[3] == NC_PETSC_DENSE;
    const int64_t entries = dense ? table->rows * table->columns : head[3];
    if (entries > INT64_MAX / 16 / GROWTH)
        return NC_FAIL(NESTCHOL_TOO_LARGE, "no machine holds %lld entries", (long long)entries);
    table->layout = dense ? NC_BY_ROWS : NC_SPARSE;
    return dense ? read_dense(file, table) : read_sparse(file, entries, table);
}

/* Add a vector to the table as one more column. */
static nestchol_status read_vector(stream *file, nc_table *table)
{
    int64_t head[2];
    NC_TRY(read_header(file, 2, head));
    if (table->present && head[1] != table->rows)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "vector %lld has %lld entries, but the first has %lld",
                       (long long)table->columns + 1, (long long)head[1], (long long)table->rows);
    NC_TRY(nc_table_shape(table, head[1], table->columns + 1, false));
    table->layout = NC_BY_COLUMNS;
    NC_TRY(read_values(file, nc_part_of_rows(file->in->reducer, table->rows), table));
    table->last->position += (table->columns - 1) * table->rows;
    return NESTCHOL_OK;
}

/* After a matrix come, by PETSc's custom, a right-hand side and then a guess or a solution.
 * Several right-hand sides are a dense or a tall matrix. Anything else is left unread. */
static nestchol_status read_sides(stream *file, int64_t n, nc_table *sides)
{
    const int64_t next = class_at(file->in, file->integer_bytes);
    char *const start = file->in->at;
    int64_t head[4] = {0};
    if (next != NC_PETSC_VECTOR && next != NC_PETSC_MATRIX)
        return NESTCHOL_OK;
    NC_TRY(read_header(file, next == NC_PETSC_VECTOR ? 2 : 4, head));
    file->in->at = start;
    if (head[1] != n)
        return NESTCHOL_OK;
    if (next == NC_PETSC_VECTOR)
        return read_vector(file, sides);
    return head[3] == NC_PETSC_DENSE || head[2] < n ? read_matrix(file, false, sides) : NESTCHOL_OK;
}

static nestchol_status read_file(nc_input *in, nc_table *matrix, nc_table *vectors)
{
    stream file = {.in = in, .integer_bytes = class_at(in, 4) ? 4 : 8};
    if (class_at(in, file.integer_bytes) == NC_PETSC_MATRIX) {
        nc_table first = {0};
        NC_TRY(read_matrix(&file, matrix, &first));
        NC_TRY(read_sides(&file, first.rows, vectors));
        if (matrix || !vectors->present)
            *(matrix ? matrix : vectors) = first;
        return NESTCHOL_OK;
    }
    if (matrix)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "this PETSc file starts with %s, not with a matrix",
                       class_at(in, file.integer_bytes) == NC_PETSC_VECTOR ? "a vector"
                                                                           : "another object");
    while (class_at(in, file.integer_bytes) == NC_PETSC_VECTOR)
        NC_TRY(read_vector(&file, vectors));
    if (in->at < in->end && in->end - in->at < file.integer_bytes)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the file ends within a header");
    return NESTCHOL_OK;
}

const nc_format nc_petsc_binary = {"PETSc binary", recognise, read_file};
