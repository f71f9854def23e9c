#include "io/table.h"

#include "sparse/csr.h"

nestchol_status nc_table_shape(nc_table *table, int64_t rows, int64_t columns, bool square)
{
    if (square && rows != columns)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "the matrix is rectangular (%lld x %lld), and only a square one will do",
                       (long long)rows, (long long)columns);
    if (rows > NC_MOST_UNKNOWNS || columns > NC_MOST_UNKNOWNS)
        return NC_FAIL(NESTCHOL_TOO_LARGE, "the size %lld x %lld is past the limit of %lld",
                       (long long)rows, (long long)columns, (long long)NC_MOST_UNKNOWNS);
    table->present = true;
    table->rows = rows;
    table->columns = columns;
    return NESTCHOL_OK;
}

nc_triplets *nc_new_block(nc_arena *arena, int64_t capacity, bool sparse)
{
    nc_triplets *block = NC_NEW(arena, nc_triplets, 1);
    if (!block)
        return NULL;
    *block = (nc_triplets){.value = NC_NEW(arena, double, capacity)};
    if (sparse) {
        block->row = NC_NEW(arena, int32_t, capacity);
        block->column = NC_NEW(arena, int32_t, capacity);
    }
    return arena->failed ? NULL : block;
}

void nc_table_append(nc_table *table, nc_triplets *block)
{
    *(table->last ? &table->last->next : &table->first) = block;
    table->last = block;
    table->count += block->count;
}

typedef struct place {
    int32_t row, column;
} place;

static int32_t first_row(const nc_table *table, int32_t column)
{
    return table->symmetry == NC_GENERAL ? 0 : column + (table->symmetry == NC_SKEW);
}

static place next_place(const nc_table *table, place at)
{
    if (table->layout == NC_BY_ROWS)
        return at.column + 1 < table->columns ? (place){at.row, at.column + 1}
                                              : (place){at.row + 1, 0};
    return at.row + 1 < table->rows ? (place){at.row + 1, at.column}
                                    : (place){first_row(table, at.column + 1), at.column + 1};
}

static place place_at(const nc_table *table, int64_t position)
{
    if (table->layout == NC_BY_ROWS && position > 0)
        return (place){(int32_t)(position / table->columns), (int32_t)(position % table->columns)};
    int32_t column = 0;
    for (; position > 0 && position >= table->rows - first_row(table, column); column++)
        position -= table->rows - first_row(table, column);
    return (place){first_row(table, column) + (int32_t)position, column};
}

nestchol_status nc_table_place(nc_table *table, bool keep_zeros, nc_arena *arena)
{
    if (table->layout == NC_SPARSE)
        return NESTCHOL_OK;
    place at = place_at(table, 0);
    for (nc_triplets *block = table->first; block; block = block->next) {
        block->row = NC_NEW(arena, int32_t, block->count);
        block->column = NC_NEW(arena, int32_t, block->count);
        NC_CHECK(arena);
        if (block->position > 0 && block->count > 0)
            at = place_at(table, block->position);
        int64_t kept = 0;
        for (int64_t k = 0; k < block->count; k++, at = next_place(table, at)) {
            block->row[kept] = at.row;
            block->column[kept] = at.column;
            block->value[kept] = block->value[k];
            kept += keep_zeros || block->value[k] != 0;
        }
        table->count -= block->count - kept;
        block->count = kept;
    }
    table->layout = NC_SPARSE;
    return NESTCHOL_OK;
}
