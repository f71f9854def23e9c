#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40, SUFFIX_BYTES = 64 };

typedef struct job {
    const char *path;
    nestchol_status (*write)(FILE *, void *context);
    void *context;
} job;

/* The temporary file that this thread is writing, if any. */
static _Thread_local const char *volatile unfinished;

void nc_abandon_output(void)
{
    if (unfinished)
        unlink(unfinished);
}

static nestchol_status failure(const job *out)
{
    return NC_FAIL(NESTCHOL_WRITE_FAILED, "cannot write %s: %s", out->path, strerror(errno));
}

/* Write the contents to `descriptor`, and close it. A negative one is a failed open. */
static nestchol_status fill(const job *out, int descriptor)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream) {
        const nestchol_status status = failure(out);
        if (descriptor >= 0)
            close(descriptor);
        return status;
    }
    /* The C locale is a constant of the C library: it is neither allocated nor freed. */
    const locale_t host = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    const nestchol_status status = out->write(stream, out->context);
    uselocale(host);
    const bool broken = ferror(stream);
    const bool closed = fclose(stream) == 0;
    return status == NESTCHOL_OK && (broken || !closed) ? failure(out) : status;
}

/* The length of the path's folder, with its last slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Where the path's links lead. Unlike realpath, it allows a target that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    size_t kept = 0;
    for (int hops = 0; hops < MOST_LINKS; hops++) {
        if ((size_t)snprintf(target + kept, PATH_MAX - kept, "%s", path) >= PATH_MAX - kept) {
            errno = ENAMETOOLONG;
            return false;
        }
        const ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        kept = link[0] == '/' ? 0 : folder_length(target);
        path = link;
    }
    errno = ELOOP;
    return false;
}

bool nc_locate(const char *path, nc_place *place)
{
    char target[PATH_MAX];
    place->new_name[0] = '\0';
    if (stat(path, &place->file) == 0)
        return true;
    if (!follow_links(path, target))
        return false;
    const size_t length = folder_length(target);
    snprintf(place->new_name, sizeof place->new_name, "%.*s", NAME_MAX, target + length);
    target[length] = '\0';
    return stat(length > 0 ? target : ".", &place->file) == 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool nc_same_place(const nc_place *a, const nc_place *b)
{
    return same_file(&a->file, &b->file) && strcmp(a->new_name, b->new_name) == 0;
}

/* A new file beside `target`. Unlike mkstemp's, its permissions follow the umask. */
static int open_beside(const char *target, char *name, size_t size)
{
    static atomic_uint serial;
    int descriptor = -1;
    do {
        unfinished = NULL;
        snprintf(name, size, "%.*s.nestchol-%ld-%u", (int)folder_length(target), target,
                 (long)getpid(), atomic_fetch_add(&serial, 1));
        unfinished = name;
        descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

/* `old` is the file that is there now, or NULL. */
static nestchol_status replace(const job *out, const struct stat *old)
{
    char target[PATH_MAX], temporary[PATH_MAX + SUFFIX_BYTES];
    if (!follow_links(out->path, target) || (old && access(target, W_OK) != 0))
        return failure(out);
    const int descriptor = open_beside(target, temporary, sizeof temporary);
    if (old && descriptor >= 0)
        fchmod(descriptor, old->st_mode & ACCESSPERMS); /* some file systems have no modes */
    nestchol_status status = fill(out, descriptor);
    if (status == NESTCHOL_OK && rename(temporary, target) != 0)
        status = failure(out);
    if (status != NESTCHOL_OK)
        nc_abandon_output();
    unfinished = NULL;
    return status;
}

/* Whether `descriptor` is open on this file, as when /dev/stdout is redirected to it. */
static bool is_open_on(int descriptor, const struct stat *file)
{
    struct stat held;
    return fstat(descriptor, &held) == 0 && same_file(&held, file);
}

/* A copy of the descriptor shares its position, so this output follows what came before. */
static nestchol_status append_to(const job *out, FILE *standard)
{
    fflush(standard);
    return fill(out, fcntl(fileno(standard), F_DUPFD_CLOEXEC, 0));
}

nestchol_status nc_write_whole(const char *path, nestchol_status (*write)(FILE *, void *context),
                               void *context)
{
    const job out = {path, write, context};
    struct stat old;
    if (strcmp(path, "-") == 0)
        return append_to(&out, stdout);
    if (stat(path, &old) != 0)
        return replace(&out, NULL);
    if (is_open_on(STDOUT_FILENO, &old))
        return append_to(&out, stdout);
    if (is_open_on(STDERR_FILENO, &old))
        return append_to(&out, stderr);
    if (!S_ISREG(old.st_mode))
        return fill(&out, open(path, O_WRONLY | O_CLOEXEC));
    return replace(&out, &old);
}
