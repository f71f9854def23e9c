/* This process's part of a file that several read together. Without a reducer the part is the
 * whole. The calls that return a status are collective, as base/reduction.h has it. */
#ifndef NC_IO_PART_H
#define NC_IO_PART_H

#include "io/lines.h"
#include "sparse/csr.h"

/* `count` items, after those of the parts `before` this one, among the `total` of all. */
typedef struct nc_part {
    int64_t before, count, total;
} nc_part;

/* An even share of the rows. */
static inline nc_part nc_part_of_rows(const nc_reducer *reducer, int64_t rows)
{
    const nc_range mine =
        nc_band((int32_t)rows, reducer ? reducer->part : 0, reducer ? reducer->parts : 1);
    return (nc_part){mine.first, mine.end - mine.first, rows};
}

/* Where this part's `count` items stand. */
nestchol_status nc_place_part(const nc_input *in, int64_t count, nc_part *part);

/* As nc_parse_lines, for the lines that start in this part's share of the remaining bytes. `total`
 * counts the values of all parts. */
nestchol_status nc_parse_part(nc_input *in, const nc_grammar *grammar, nc_table *table,
                              int64_t *total);

#endif
