/* A buffer in front of a stream, into which numbers are printed or encoded in place. */
#ifndef NC_IO_SINK_H
#define NC_IO_SINK_H

#include <stdio.h>

enum { NC_SINK_BYTES = 1 << 15, NC_RECORD_BYTES = 128 };

typedef struct nc_sink {
    FILE *stream;
    size_t used;
    char buffer[NC_SINK_BYTES + NC_RECORD_BYTES];
} nc_sink;

static inline void nc_sink_flush(nc_sink *sink)
{
    fwrite(sink->buffer, 1, sink->used, sink->stream); /* the stream remembers an error */
    sink->used = 0;
}

/* Room for one record of up to NC_RECORD_BYTES. */
static inline char *nc_sink_begin(nc_sink *sink)
{
    return sink->buffer + sink->used;
}

static inline void nc_sink_end(nc_sink *sink, const char *end)
{
    sink->used = (size_t)(end - sink->buffer);
    if (sink->used >= NC_SINK_BYTES)
        nc_sink_flush(sink);
}

#endif
