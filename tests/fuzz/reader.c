/* A libFuzzer target for the parser that NC_FUZZ_FORMAT names; without one, for recognition,
 * decompression and archives. What is accepted must be well formed, and survive being written and
 * read again. What is refused must have a message in plain text. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"
#include "io/formats.h"
#include "io/read.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

enum { LARGEST_ROUND_TRIP = 10000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_for_this_target(const uint8_t *data, size_t size)
{
#ifdef NC_FUZZ_FORMAT
    char window[NC_WINDOW_BYTES + 16] = "";
    const nc_input in = {.at = window, .end = mempcpy(window, data, NC_MIN(size, NC_WINDOW_BYTES))};
    return NC_FUZZ_FORMAT.recognise(&in);
#else
    (void)data;
    (void)size;
    return true;
#endif
}

/* The path of a file in memory, which holds the data until the next call. */
static const char *stage(const void *data, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    REQUIRE(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

static nestchol_file *load(const char *path, bool matrix)
{
    nestchol_file *file = NULL;
    const nestchol_status status = nc_read_file(&nc_whole_file, &nc_serial, path, matrix, &file);
    REQUIRE((status == NESTCHOL_OK) == (file != NULL));
    for (const char *p = nestchol_message(); *p; p++)
        REQUIRE(*p >= ' ' && *p <= '~');
    return file;
}

static bool same(const void *left, const void *right, int64_t count, size_t size)
{
    return count == 0 || memcmp(left, right, (size_t)count * size) == 0;
}

static void check_round_trip(const nestchol_file *file, bool matrix)
{
    const nestchol_matrix *m = &file->matrix;
    const nestchol_vectors *v = &file->vectors;
    const nc_csr a = {(int32_t)m->n, m->offsets, m->indices, m->values};
    nc_output output = {matrix ? &a : NULL, matrix ? NULL : v};
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    nc_write_matrix_market(stream, &output);
    fclose(stream);
    nestchol_file *again = load(stage(bytes, size), matrix);
    free(bytes);
    REQUIRE(again);
    if (matrix) {
        REQUIRE(again->matrix.n == a.n && same(again->matrix.offsets, a.start, a.n + 1, 8));
        REQUIRE(same(again->matrix.indices, a.index, a.start[a.n], sizeof *a.index));
        REQUIRE(same(again->matrix.values, a.value, a.start[a.n], sizeof *a.value));
    } else {
        REQUIRE(again->vectors.n == v->n && again->vectors.count == v->count);
        REQUIRE(same(again->vectors.values, v->values, v->n * v->count, sizeof *v->values));
    }
    nestchol_free_file(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!is_for_this_target(data, size))
        return 0;
    for (int matrix = 0; matrix < 2; matrix++) {
        nestchol_file *file = load(stage(data, size), matrix);
        if (file &&
            file->matrix.n + (file->vectors.n + 1) * (file->vectors.count + 1) < LARGEST_ROUND_TRIP)
            check_round_trip(file, matrix);
        nestchol_free_file(file);
    }
    return 0;
}
