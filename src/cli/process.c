#include "cli/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "io/output.h"

static pthread_t main_thread;

/* Only the main thread writes files, so it cleans up. Dying of the signal tells the shell why. */
static void die_of(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    nc_abandon_output();
    nc_progress_clear();
    signal(number, SIG_DFL);
    raise(number);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Under a limit on memory, OpenBLAS's own threads can wait for ever for their buffers, and its
 * destructor waits for them. So there the destructors are skipped. */
static void finish(int status, void *context)
{
    (void)context;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "nestchol: cannot write standard output: %s\n", strerror(errno));
        _exit(NC_EXIT_FAILED);
    }
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        _exit(status);
}

void nc_guard_process(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = die_of, .sa_flags = SA_RESTART};
    main_thread = pthread_self();
    for (size_t k = 0; k < sizeof fatal / sizeof *fatal; k++) {
        struct sigaction old;
        if (sigaction(fatal[k], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(fatal[k], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a file past its limit is then a failed write */
    on_exit(finish, NULL);
}
