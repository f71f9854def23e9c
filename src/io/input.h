/* The bytes of a file, decompressed and unpacked, through a window of fixed size. */
#ifndef NC_IO_INPUT_H
#define NC_IO_INPUT_H

#include "base/parallel.h"
#include "base/reduction.h"

/* Also the longest line. The fuzzers shrink it, to reach its edges with short inputs. */
#ifndef NC_WINDOW_BYTES
#define NC_WINDOW_BYTES (1 << 22)
#endif

typedef struct nc_input {
    const nc_parallel *parallel; /* for the parsers */
    nc_arena *arena;             /* for what they gather */
    char *at, *end;              /* the unread part of the window */
    bool ended;                  /* nothing follows the window */
    int64_t line;                /* the number of the line at `at`, from 1 */
    const char *member;          /* this file's name in its archive; NULL if there is no archive */
    nc_reducer *reducer;         /* over the processes that share the file; or NULL */
    int64_t size;                /* of a file that can be shared; else -1 */

    char *window, *spare;
    int64_t taken, stop; /* the offset that follows the window; after a seek, the one to end at */
    bool sought, compressed, broken;
    struct nc_layer *layers;
    struct archive *archive;
    int descriptor;
} nc_input;

/* "-" is standard input. Close the input even if this fails. */
nestchol_status nc_input_open(nc_input *in, const char *path, const nc_parallel *parallel,
                              nc_arena *arena);
void nc_input_close(nc_input *in);

/* When all that is wanted has been read, or refused: read on to the checksums, and refuse a damaged
 * file. Otherwise the message stays as it is. */
nestchol_status nc_input_verify(nc_input *in);

/* Start on the first or the next regular file, with a full window. A plain or compressed file
 * counts as an archive of one. */
nestchol_status nc_input_next_file(nc_input *in, bool *found);

/* Slide the window up to `at`, and fill it. The old window stays intact until the next refill. */
nestchol_status nc_input_refill(nc_input *in);

/* For a plain regular file: the offset of `at`, and a full window from `offset` on, as if the file
 * ended at `stop`. */
int64_t nc_input_offset(const nc_input *in);
nestchol_status nc_input_seek(nc_input *in, int64_t offset, int64_t stop);

/* The next line, or NULL at the end of the file. It is not consumed. It lies whole in the window
 * and ends in a newline, which is supplied if the file's last line has none. */
nestchol_status nc_input_peek_line(nc_input *in, const char **line);

/* Consume the line that was peeked at. */
void nc_input_skip_line(nc_input *in);

#endif
