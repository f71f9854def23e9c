/* zlib undoes gzip, whose checksum libarchive skips, and libarchive the rest. */
#include "io/decompress.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "io/quote.h"

enum { BLOCK_BYTES = 1 << 16, MOST_LAYERS = 8, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

struct nc_layer {
    nestchol_status (*fill)(nc_layer *self); /* the next block, which is empty only at the end */
    nc_layer *below;
    const unsigned char *at; /* the unread part of the block */
    size_t held;
    int64_t size, content; /* the bytes so far, and those up to the last that is not zero */
    bool ended;
    nestchol_status status;

    int descriptor;
    struct archive *filters;
    z_stream gzip;
    bool between_members;
    unsigned char block[BLOCK_BYTES];
};

static nestchol_status damaged(const char *cause)
{
    cause = cause ? cause : "it cannot be unpacked";
    const nc_quote quote = nc_quote_text(cause, strchrnul(cause, '\n'));
    return NC_FAIL(NESTCHOL_BAD_INPUT, "the file is damaged or cut short (%s)", quote.text);
}

static nestchol_status out_of_memory(void)
{
    return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory while unpacking");
}

nestchol_status nc_layer_failure(const nc_layer *layer, struct archive *reader)
{
    NC_TRY(layer->status);
    return archive_errno(reader) == ENOMEM ? out_of_memory()
                                           : damaged(archive_error_string(reader));
}

/* Have unread bytes in hand, unless there are no more. */
static nestchol_status peek(nc_layer *layer)
{
    if (layer->held > 0 || layer->ended || layer->status != NESTCHOL_OK)
        return layer->status;
    NC_TRY(layer->status = layer->fill(layer));
    size_t content = layer->held;
    while (content > 0 && layer->at[content - 1] == 0)
        content--;
    if (content > 0)
        layer->content = layer->size + (int64_t)content;
    layer->size += (int64_t)layer->held;
    layer->ended = layer->held == 0;
    return NESTCHOL_OK;
}

nestchol_status nc_layer_drain(nc_layer *layer)
{
    while (!layer->ended) {
        layer->held = 0;
        NC_TRY(peek(layer));
    }
    return NESTCHOL_OK;
}

/* Only padding may follow the `used` bytes: all else may be a member with a damaged header. */
static nestchol_status expect_end(nc_layer *layer, int64_t used)
{
    NC_TRY(nc_layer_drain(layer));
    return layer->content > used ? damaged("stray bytes follow the compressed data") : NESTCHOL_OK;
}

static nestchol_status fill_from_file(nc_layer *self)
{
    self->at = self->block;
    for (ssize_t bytes = 1; bytes > 0 && self->held < BLOCK_BYTES; self->held += (size_t)bytes) {
        bytes = read(self->descriptor, self->block + self->held, BLOCK_BYTES - self->held);
        if (bytes < 0)
            return NC_FAIL(NESTCHOL_BAD_INPUT, "%s", strerror(errno));
    }
    return NESTCHOL_OK;
}

static nestchol_status fill_from_gzip(nc_layer *self)
{
    nc_layer *below = self->below;
    z_stream *z = &self->gzip;
    self->at = z->next_out = self->block;
    for (z->avail_out = BLOCK_BYTES; z->avail_out > 0; self->held = BLOCK_BYTES - z->avail_out) {
        NC_TRY(peek(below));
        if (self->between_members && (below->ended || *below->at == 0))
            return self->held > 0 ? NESTCHOL_OK
                                  : expect_end(below, below->size - (int64_t)below->held);
        if (self->between_members)
            inflateReset(z);
        z->next_in = below->at;
        z->avail_in = (uInt)below->held;
        const int result = inflate(z, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return result == Z_MEM_ERROR ? out_of_memory()
                                         : damaged(z->msg ? z->msg : "the gzip data end early");
        below->at = z->next_in;
        below->held = z->avail_in;
        self->between_members = result == Z_STREAM_END;
    }
    return NESTCHOL_OK;
}

static nestchol_status fill_from_filters(nc_layer *self)
{
    const la_ssize_t bytes = archive_read_data(self->filters, self->block, BLOCK_BYTES);
    if (bytes < 0)
        return nc_layer_failure(self->below, self->filters);
    self->at = self->block;
    self->held = (size_t)bytes;
    return bytes > 0 ? NESTCHOL_OK
                     : expect_end(self->below, archive_filter_bytes(self->filters, -1));
}

static la_ssize_t hand_over(struct archive *reader, void *context, const void **block)
{
    (void)reader;
    nc_layer *layer = context;
    if (peek(layer) != NESTCHOL_OK)
        return ARCHIVE_FATAL;
    const size_t bytes = layer->held;
    *block = layer->at;
    layer->held = 0;
    return (la_ssize_t)bytes;
}

int nc_layer_feed(nc_layer *layer, struct archive *reader)
{
    return archive_read_open(reader, layer, NULL, hand_over, NULL);
}

static nestchol_status start_gzip(nc_layer *layer)
{
    layer->fill = fill_from_gzip;
    return inflateInit2(&layer->gzip, GZIP_WINDOW_BITS) == Z_OK ? NESTCHOL_OK : out_of_memory();
}

/* Not libarchive's whole list, which runs outside programs. */
static nestchol_status start_filters(nc_layer *layer)
{
    struct archive *filters = layer->filters = archive_read_new();
    struct archive_entry *entry = NULL;
    if (!filters)
        return out_of_memory();
    layer->fill = fill_from_filters;
    archive_read_support_filter_bzip2(filters);
    archive_read_support_filter_xz(filters);
    archive_read_support_filter_zstd(filters);
    archive_read_support_filter_lz4(filters);
    archive_read_support_filter_compress(filters);
    archive_read_support_format_raw(filters);
    archive_read_support_format_empty(filters);
    if (nc_layer_feed(layer->below, filters) != ARCHIVE_OK)
        return nc_layer_failure(layer->below, filters);
    const int result = archive_read_next_header(filters, &entry);
    layer->ended = result == ARCHIVE_EOF;
    return layer->ended || result == ARCHIVE_OK ? NESTCHOL_OK
                                                : nc_layer_failure(layer->below, filters);
}

static nestchol_status push(nc_arena *arena, nc_layer **top)
{
    nc_layer *layer = NC_ZEROS(arena, nc_layer, 1);
    NC_CHECK(arena);
    layer->below = *top;
    *top = layer;
    return NESTCHOL_OK;
}

/* The top layer is the one in which libarchive finds nothing to undo. */
nestchol_status nc_layers_open(int descriptor, nc_arena *arena, nc_layer **top, bool *compressed)
{
    NC_TRY(push(arena, top));
    (*top)->fill = fill_from_file;
    (*top)->descriptor = descriptor;
    for (int depth = 0; depth < MOST_LAYERS; depth++) {
        *compressed = depth > 0;
        NC_TRY(peek(*top));
        const bool gzip = (*top)->held >= 2 && memcmp((*top)->at, "\x1f\x8b", 2) == 0;
        NC_TRY(push(arena, top));
        NC_TRY(gzip ? start_gzip(*top) : start_filters(*top));
        if (!gzip && archive_filter_code((*top)->filters, 0) == ARCHIVE_FILTER_NONE)
            return NESTCHOL_OK;
    }
    return NC_FAIL(NESTCHOL_BAD_INPUT, "the file is compressed %d times or more", MOST_LAYERS);
}

void nc_layers_close(nc_layer *top)
{
    for (nc_layer *layer = top; layer; layer = layer->below) {
        archive_read_free(layer->filters);
        inflateEnd(&layer->gzip);
    }
}
