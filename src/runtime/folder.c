#include "runtime/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { STARPU_BYTES = 256 << 10, STARPU_FILES = 16 };

nestchol_status nc_refuse_folder(const nc_folder *folder, int error)
{
    return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                   "StarPU needs a writable folder, and cannot use %s (%s); set TMPDIR",
                   folder->path, strerror(error));
}

nestchol_status nc_make_folder(nc_folder *folder)
{
    const char *parent = getenv("TMPDIR");
    const int length = snprintf(folder->path, sizeof folder->path, "%s/nestchol-XXXXXX",
                                parent && *parent ? parent : "/tmp");
    if (length >= (int)sizeof folder->path)
        return nc_refuse_folder(folder, ENAMETOOLONG);
    return mkdtemp(folder->path) ? NESTCHOL_OK : nc_refuse_folder(folder, errno);
}

/* A write past this limit would raise SIGXFSZ. */
static nestchol_status check_size_limit(size_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                       "StarPU's temporary files need a size limit of %zu bytes; raise ulimit -f",
                       bytes);
    return NESTCHOL_OK;
}

/* The bytes are claimed for a moment, since statvfs does not see a user's quota. */
nestchol_status nc_check_folder(const nc_folder *folder, size_t more)
{
    const size_t bytes = STARPU_BYTES + more;
    NC_TRY(check_size_limit(bytes));
    struct statvfs disk;
    if (statvfs(folder->path, &disk) == 0 && disk.f_files > 0 && disk.f_favail < STARPU_FILES)
        return nc_refuse_folder(folder, ENOSPC);
    char path[sizeof folder->path + 8];
    snprintf(path, sizeof path, "%s/probe", folder->path);
    const int probe = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (probe < 0)
        return nc_refuse_folder(folder, errno);
    const int error = posix_fallocate(probe, 0, (off_t)bytes);
    close(probe);
    unlink(path);
    return error ? nc_refuse_folder(folder, error) : NESTCHOL_OK;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void nc_remove_folder(const nc_folder *folder)
{
    nftw(folder->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
