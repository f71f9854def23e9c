#include "io/part.h"

#include "base/numbers.h"

nestchol_status nc_place_part(const nc_input *in, int64_t count, nc_part *part)
{
    *part = (nc_part){0, count, count};
    if (!in->reducer)
        return NESTCHOL_OK;
    const nc_mark mark = nc_arena_mark(in->arena);
    double *counts = NC_ZEROS(in->arena, double, in->reducer->parts);
    NC_CHECK(in->arena);
    counts[in->reducer->part] = (double)count;
    NC_TRY(nc_reduce(in->reducer, NC_SUM, counts, in->reducer->parts));
    part->total = 0;
    for (int r = 0; r < in->reducer->parts; part->total += (int64_t)counts[r++])
        if (r == in->reducer->part)
            part->before = part->total;
    nc_arena_rewind(in->arena, mark);
    return NESTCHOL_OK;
}

/* The first line that starts in the share of `part`. A newline comes just before `start`, unless
 * that is the start of the file. */
static nestchol_status find_first_line(nc_input *in, int64_t start, int part, int64_t *offset)
{
    *offset = start + (in->size - start) * part / in->reducer->parts;
    if (*offset == start)
        return NESTCHOL_OK;
    const char *line = NULL;
    NC_TRY(nc_input_seek(in, *offset - 1, in->size));
    NC_TRY(nc_input_peek_line(in, &line));
    if (line)
        nc_input_skip_line(in);
    *offset = NC_MIN(nc_input_offset(in), in->size);
    return NESTCHOL_OK;
}

/* Confine the input to this part's lines. They are counted first, for the sake of messages. */
static nestchol_status narrow(nc_input *in, int64_t *last_line)
{
    const int64_t start = NC_MIN(nc_input_offset(in), in->size), first_line = in->line;
    int64_t begin, end, count = 0;
    NC_TRY(find_first_line(in, start, in->reducer->part, &begin));
    NC_TRY(find_first_line(in, start, in->reducer->part + 1, &end));
    for (int64_t offset = begin; offset < end; offset += NC_WINDOW_BYTES) {
        NC_TRY(nc_input_seek(in, offset, end));
        count += nc_count_lines(in->at, in->end);
    }
    nc_part lines;
    NC_TRY(nc_place_part(in, count + (begin < end && in->end[-1] != '\n'), &lines));
    in->line = first_line + lines.before;
    *last_line = first_line + lines.total;
    return nc_input_seek(in, begin, end);
}

nestchol_status nc_parse_part(nc_input *in, const nc_grammar *grammar, nc_table *table,
                              int64_t *total)
{
    int64_t last_line = 0;
    nc_part values;
    if (in->reducer)
        NC_TRY(narrow(in, &last_line));
    NC_TRY(nc_parse_lines(in, grammar, table));
    NC_TRY(nc_place_part(in, table->count, &values));
    if (in->reducer)
        in->line = last_line;
    for (nc_triplets *block = table->first; block; block = block->next) {
        block->position = values.before;
        values.before += block->count;
    }
    *total = values.total;
    if (*total > grammar->most_values)
        return NC_FAIL(NESTCHOL_BAD_INPUT, NC_SURPLUS_REFUSAL, (long long)grammar->most_values);
    return NESTCHOL_OK;
}
