#include "io/input.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "io/decompress.h"
#include "io/number.h"

enum { BLOCK_BYTES = 1 << 16, PADDING = 1 + NC_READ_AHEAD };

static nestchol_status archive_failure(nc_input *in)
{
    in->broken = true;
    return nc_layer_failure(in->layers, in->archive);
}

/* Not libarchive's whole list, which takes some text for an archive. */
static void enable_formats(struct archive *archive)
{
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
}

/* A file that is not compressed is read directly if it can be, since a zip's index is at its end.
 */
static nestchol_status open_archive(nc_input *in)
{
    const off_t start = lseek(in->descriptor, 0, SEEK_CUR);
    NC_TRY(nc_layers_open(in->descriptor, in->arena, &in->layers, &in->compressed));
    in->archive = archive_read_new();
    if (!in->archive)
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory while opening");
    enable_formats(in->archive);
    const bool direct = !in->compressed && lseek(in->descriptor, start, SEEK_SET) >= 0;
    const int result = direct ? archive_read_open_fd(in->archive, in->descriptor, BLOCK_BYTES)
                              : nc_layer_feed(in->layers, in->archive);
    return result == ARCHIVE_OK ? NESTCHOL_OK : archive_failure(in);
}

nestchol_status nc_input_open(nc_input *in, const char *path, const nc_parallel *parallel,
                              nc_arena *arena)
{
    *in = (nc_input){.parallel = parallel, .arena = arena};
    in->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (in->descriptor < 0 || fstat(in->descriptor, &file) != 0)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "%s", strerror(errno));
    if (S_ISDIR(file.st_mode))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "this is a folder, not a file");
    in->size = S_ISREG(file.st_mode) && strcmp(path, "-") != 0 ? file.st_size : -1;
    in->window = NC_NEW(arena, char, NC_WINDOW_BYTES + PADDING);
    in->spare = NC_NEW(arena, char, NC_WINDOW_BYTES + PADDING);
    NC_CHECK(arena);
    return open_archive(in);
}

/* A zip's member has a checksum of its own, which is verified when its end is read. */
static nestchol_status finish_member(nc_input *in)
{
    while (in->member && !in->ended) {
        in->at = in->end;
        NC_TRY(nc_input_refill(in));
    }
    return NESTCHOL_OK;
}

nestchol_status nc_input_verify(nc_input *in)
{
    if (in->broken)
        return NESTCHOL_BAD_INPUT;
    NC_TRY(finish_member(in));
    return in->compressed ? nc_layer_drain(in->layers) : NESTCHOL_OK;
}

void nc_input_close(nc_input *in)
{
    archive_read_free(in->archive);
    nc_layers_close(in->layers);
    if (in->descriptor >= 0)
        close(in->descriptor);
}

nestchol_status nc_input_next_file(nc_input *in, bool *found)
{
    struct archive_entry *entry = NULL;
    NC_TRY(finish_member(in));
    in->member = NULL;
    do {
        const int result = archive_read_next_header(in->archive, &entry);
        *found = result != ARCHIVE_EOF;
        if (!*found)
            return NESTCHOL_OK;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return archive_failure(in);
    } while (archive_entry_filetype(entry) != AE_IFREG && archive_entry_size(entry) == 0);
    if (archive_format(in->archive) != ARCHIVE_FORMAT_RAW) {
        const char *name = archive_entry_pathname(entry); /* NULL if the locale cannot spell it */
        in->member = name ? name : "?";
    }
    if (in->member || in->compressed)
        in->size = -1;
    in->at = in->end = in->window;
    in->ended = false;
    in->line = 1;
    return nc_input_refill(in);
}

nestchol_status nc_input_refill(nc_input *in)
{
    char *const window = in->spare, *const limit = window + NC_WINDOW_BYTES;
    in->spare = in->window;
    in->end = mempcpy(window, in->at, (size_t)(in->end - in->at));
    in->at = in->window = window;
    while (in->end < limit && !in->ended) {
        const int64_t room = limit - in->end;
        const ssize_t bytes = in->sought
                                  ? pread(in->descriptor, in->end,
                                          (size_t)NC_MIN(room, in->stop - in->taken), in->taken)
                                  : archive_read_data(in->archive, in->end, (size_t)room);
        if (bytes < 0)
            return in->sought ? NC_FAIL(NESTCHOL_BAD_INPUT, "%s", strerror(errno))
                              : archive_failure(in);
        in->taken += bytes;
        in->end += bytes;
        in->ended = bytes == 0;
    }
    memset(in->end, 0, PADDING);
    return NESTCHOL_OK;
}

int64_t nc_input_offset(const nc_input *in)
{
    return in->taken - (in->end - in->at);
}

nestchol_status nc_input_seek(nc_input *in, int64_t offset, int64_t stop)
{
    in->sought = true;
    in->taken = NC_MIN(offset, stop);
    in->stop = stop;
    in->at = in->end;
    in->ended = false;
    return nc_input_refill(in);
}

static bool holds_a_line(const nc_input *in)
{
    return memchr(in->at, '\n', (size_t)(in->end - in->at));
}

nestchol_status nc_input_peek_line(nc_input *in, const char **line)
{
    if (!holds_a_line(in))
        NC_TRY(nc_input_refill(in));
    if (in->at < in->end && !holds_a_line(in)) {
        if (!in->ended)
            return NC_FAIL(NESTCHOL_BAD_INPUT, "line %lld is longer than %d bytes",
                           (long long)in->line, NC_WINDOW_BYTES);
        *in->end++ = '\n';
        in->taken++;
    }
    *line = in->at < in->end ? in->at : NULL;
    return NESTCHOL_OK;
}

void nc_input_skip_line(nc_input *in)
{
    in->at = (char *)rawmemchr(in->at, '\n') + 1;
    in->line++;
}
