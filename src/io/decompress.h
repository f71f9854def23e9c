/* A file's bytes with all compression undone and every checksum verified. */
#ifndef NC_IO_DECOMPRESS_H
#define NC_IO_DECOMPRESS_H

#include <archive.h>
#include <stdbool.h>

#include "base/arena.h"

/* The file itself, or the decompression of another layer. */
typedef struct nc_layer nc_layer;

/* Stack a layer for each compression that the file has been through. Close `top` even if this
 * fails. */
nestchol_status nc_layers_open(int descriptor, nc_arena *arena, nc_layer **top, bool *compressed);
void nc_layers_close(nc_layer *top);

/* Read what is left, since a checksum follows what it covers. */
nestchol_status nc_layer_drain(nc_layer *layer);

/* Open libarchive's reader on the layer's bytes. Returns its result. */
int nc_layer_feed(nc_layer *layer, struct archive *reader);

/* Why a reader that the layer feeds has failed. */
nestchol_status nc_layer_failure(const nc_layer *layer, struct archive *reader);

#endif
