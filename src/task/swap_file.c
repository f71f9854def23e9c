#include "task/swap_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

nestchol_status nc_open_swap_file(const char *folder, nc_swap_file *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/nestchol-XXXXXX", folder);
    const bool there = mkdir(folder, S_IRWXU) == 0 || errno == EEXIST;
    const int descriptor = there ? mkostemp(path, O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NC_FAIL(NESTCHOL_WRITE_FAILED,
                       "STARPU_DISK_SWAP names %.200s, in which no file can be made: %s", folder,
                       strerror(errno));
    unlink(path);
    struct rlimit limit; /* a file that passed it would raise SIGXFSZ */
    const bool limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    *file = (nc_swap_file){true, descriptor,
                           .most_length = limited ? (int64_t)limit.rlim_cur : INT64_MAX,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    return NESTCHOL_OK;
}

void nc_close_swap_file(nc_swap_file *file)
{
    if (file->open)
        close(file->descriptor);
    nc_arena_free(&file->arena);
    *file = (nc_swap_file){0};
}

static void remove_gap(nc_swap_file *file, nc_extent *gap)
{
    memmove(gap, gap + 1, (size_t)(file->gaps + --file->gap_count - gap) * sizeof *gap);
}

/* From the first gap that is large enough, or else from the end of the file. */
static int64_t claim(nc_swap_file *file, int64_t bytes)
{
    for (int64_t k = 0; k < file->gap_count; k++) {
        nc_extent *gap = &file->gaps[k];
        if (gap->bytes < bytes)
            continue;
        const int64_t offset = gap->offset;
        *gap = (nc_extent){offset + bytes, gap->bytes - bytes};
        if (gap->bytes == 0)
            remove_gap(file, gap);
        return offset;
    }
    if (bytes > file->most_length - file->length ||
        posix_fallocate(file->descriptor, file->length, bytes))
        return -1;
    file->length += bytes;
    return file->length - bytes;
}

/* Without memory for the list, the extent is lost until the file is closed. */
static void release(nc_swap_file *file, nc_extent extent)
{
    if (file->gap_count == file->gap_room) {
        const int64_t room = 2 * file->gap_room + 64;
        nc_extent *gaps = NC_COPY(&file->arena, nc_extent, room, file->gaps, file->gap_count);
        if (!gaps)
            return;
        file->gaps = gaps;
        file->gap_room = room;
    }
    int64_t k = file->gap_count++;
    for (; k > 0 && file->gaps[k - 1].offset > extent.offset; k--)
        file->gaps[k] = file->gaps[k - 1];
    file->gaps[k] = extent;
    for (int64_t j = k; j >= k - 1 && j >= 0;
         j--) { /* join it to the next, and to the one before */
        nc_extent *gap = &file->gaps[j];
        if (j + 1 < file->gap_count && gap->offset + gap->bytes == gap[1].offset) {
            gap->bytes += gap[1].bytes;
            remove_gap(file, gap + 1);
        }
    }
}

int64_t nc_claim_extent(nc_swap_file *file, int64_t bytes)
{
    if (!file->open)
        return -1;
    pthread_mutex_lock(&file->lock);
    const int64_t offset = claim(file, bytes);
    pthread_mutex_unlock(&file->lock);
    return offset;
}

void nc_release_extent(nc_swap_file *file, nc_extent extent)
{
    pthread_mutex_lock(&file->lock);
    release(file, extent);
    pthread_mutex_unlock(&file->lock);
}

bool nc_transfer_extent(const nc_swap_file *file, nc_extent extent, bool write, char *memory)
{
    for (int64_t done = 0; done < extent.bytes;) {
        const size_t left = (size_t)(extent.bytes - done);
        const ssize_t moved =
            write ? pwrite(file->descriptor, memory + done, left, extent.offset + done)
                  : pread(file->descriptor, memory + done, left, extent.offset + done);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved < 0 ? 0 : moved;
    }
    return true;
}
