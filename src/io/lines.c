/* Each window is cut at line ends into pieces. While the pieces are parsed, one more task reads or
 * decompresses the next window and cuts that. Cutting counts the lines, so a piece knows its line
 * numbers, and the room that its values need, before it is parsed. */
#include "io/lines.h"

#include <string.h>

#include "io/words.h"

enum { PIECES = 32, PIECE_BYTES = NC_WINDOW_BYTES / PIECES };

typedef struct piece {
    const char *begin, *end;
    int64_t first_line, lines;
    nc_triplets *block;
} piece;

typedef struct batch {
    int count;
    piece pieces[PIECES];
} batch;

typedef struct pipeline {
    nc_input *in;
    const nc_grammar *grammar;
    int64_t lines_left;
    batch current, next;
} pipeline;

/* Tallies of one byte let the compiler compare a whole vector of characters at a time. */
int64_t nc_count_lines(const char *p, const char *end)
{
    enum { RUN = 192 };
    int64_t lines = 0;
    for (; end - p >= RUN; p += RUN) {
        unsigned char tally = 0;
        for (int k = 0; k < RUN; k++)
            tally += p[k] == '\n';
        lines += tally;
    }
    for (; p < end; p++)
        lines += *p == '\n';
    return lines;
}

/* Consume about PIECE_BYTES of the window, whose last newline is `last`. */
static piece cut_piece(nc_input *in, const char *last, int64_t most_lines)
{
    piece cut = {.begin = in->at, .first_line = in->line};
    char *end = rawmemchr(last - in->at > PIECE_BYTES ? in->at + PIECE_BYTES : last, '\n');
    cut.lines = nc_count_lines(in->at, end + 1);
    if (cut.lines <= most_lines) {
        in->at = end + 1;
        in->line += cut.lines;
    } else {
        for (cut.lines = 0; cut.lines < most_lines; cut.lines++)
            nc_input_skip_line(in);
    }
    cut.end = in->at;
    return cut;
}

static nestchol_status cut_next_batch(pipeline *pipe)
{
    nc_input *in = pipe->in;
    const char *line = NULL;
    pipe->next.count = 0;
    if (pipe->lines_left > 0)
        NC_TRY(nc_input_peek_line(in, &line));
    if (!line)
        return NESTCHOL_OK;
    const char *last = memrchr(line, '\n', (size_t)(in->end - line));
    while (in->at <= last && pipe->lines_left > 0 && pipe->next.count < PIECES) {
        const piece cut = cut_piece(in, last, pipe->lines_left);
        pipe->lines_left -= cut.lines;
        pipe->next.pieces[pipe->next.count++] = cut;
    }
    return NESTCHOL_OK;
}

static nestchol_status parse_piece(const nc_grammar *grammar, const piece *part, int64_t most)
{
    int64_t line = part->first_line;
    for (const char *p = part->begin; p < part->end; line++) {
        NC_TRY(grammar->parse(grammar->context, &p, line, part->block));
        if (part->block->count > most)
            return NC_BAD_LINE(line, NC_SURPLUS_REFUSAL, (long long)grammar->most_values);
        p = (*p == '\n' ? p : (const char *)rawmemchr(p, '\n')) + 1;
    }
    return NESTCHOL_OK;
}

/* The reading goes first, since it is the longest task when the file is compressed. */
static nestchol_status run_task(void *context, int64_t index, nc_arena *scratch)
{
    (void)scratch;
    pipeline *pipe = context;
    return index == 0 ? cut_next_batch(pipe)
                      : parse_piece(pipe->grammar, &pipe->current.pieces[index - 1], INT64_MAX);
}

static nestchol_status make_room(const nc_grammar *grammar, batch *work, nc_arena *arena)
{
    for (piece *part = work->pieces; part < work->pieces + work->count; part++) {
        const int64_t values = part->lines * grammar->per_line, bytes = part->end - part->begin;
        part->block = nc_new_block(arena, values < bytes ? values : bytes, grammar->sparse);
        NC_CHECK(arena);
    }
    return NESTCHOL_OK;
}

static nestchol_status collect(const nc_grammar *grammar, const batch *work, nc_table *table)
{
    for (const piece *part = work->pieces; part < work->pieces + work->count; part++) {
        const int64_t room = grammar->most_values - table->count;
        if (part->block->count > room) {
            part->block->count = 0;
            return parse_piece(grammar, part, room); /* again, to name the line */
        }
        nc_table_append(table, part->block);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_parse_lines(nc_input *in, const nc_grammar *grammar, nc_table *table)
{
    pipeline pipe = {.in = in, .grammar = grammar, .lines_left = grammar->most_lines};
    NC_TRY(cut_next_batch(&pipe));
    while (pipe.next.count > 0) {
        pipe.current = pipe.next;
        NC_TRY(make_room(grammar, &pipe.current, in->arena));
        NC_TRY(nc_each(in->parallel, "parse", 1 + pipe.current.count, run_task, &pipe));
        NC_TRY(collect(grammar, &pipe.current, table));
    }
    return NESTCHOL_OK;
}
