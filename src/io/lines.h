/* The parallel loop over a text file's lines, which all the text formats share. */
#ifndef NC_IO_LINES_H
#define NC_IO_LINES_H

#include "io/input.h"
#include "io/table.h"

typedef struct nc_grammar {
    /* Append the values of the line at *cursor to the block. The cursor may be moved along the
     * line, as far as its newline, to save searching for that. Runs on any thread. */
    nestchol_status (*parse)(const void *context, const char **cursor, int64_t line,
                             nc_triplets *block);
    const void *context;
    int64_t per_line;    /* the most values on a line; each takes at least a byte */
    bool sparse;         /* the values come with their places */
    int64_t most_lines;  /* stop after so many */
    int64_t most_values; /* refuse the line that brings more */
} nc_grammar;

#define NC_SURPLUS_REFUSAL "there are more entries than the %lld that the header gives"

int64_t nc_count_lines(const char *p, const char *end);

/* Append the values on the next lines to the table. Of several bad lines, the first is reported. */
nestchol_status nc_parse_lines(nc_input *in, const nc_grammar *grammar, nc_table *table);

#endif
