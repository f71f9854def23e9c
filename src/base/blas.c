#include "base/blas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

#include "base/address_space.h"
#include "base/singleton.h"

enum { BUFFER_BYTES = 136 << 20 };

/* A call holds `calls` to read, or to write if OpenBLAS has no locks of its own. A fork holds it to
 * write, so that the child inherits none of OpenBLAS's locks from a thread that it does not have.
 */
typedef struct blas_state {
    pthread_mutex_t lock;
    int holders;
    int host_threads; /* the count to restore; 0 if it is in force */
    pthread_rwlock_t calls;
} blas_state;

static blas_state own = {.lock = PTHREAD_MUTEX_INITIALIZER,
                         .calls = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
static blas_state *blas = &own;
static bool serial;

/* Of the OpenMP runtime that OpenBLAS uses, if it uses one. */
static int (*get_openmp_threads)(void);
static void (*set_openmp_threads)(int);
static _Thread_local int callers_openmp_threads;

static void before_fork(void)
{
    pthread_mutex_lock(&blas->lock);
    pthread_rwlock_wrlock(&blas->calls);
}

static void after_fork(void)
{
    pthread_rwlock_unlock(&blas->calls);
    pthread_mutex_unlock(&blas->lock);
}

/* The lock on calls starts afresh, since it counts waiting threads that are gone. */
static void in_child(void)
{
    after_fork();
    blas->holders = 0;
    blas->calls = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

NC_AT_LOAD static void set_up(void)
{
    blas = nc_singleton((void (*)(void))openblas_get_parallel, &own);
    if (blas == &own)
        pthread_atfork(before_fork, after_fork, in_child);
    serial = openblas_get_parallel() == OPENBLAS_SEQUENTIAL;
    if (openblas_get_parallel() == OPENBLAS_OPENMP) {
        get_openmp_threads = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_max_threads");
        set_openmp_threads = (void (*)(int))dlsym(RTLD_DEFAULT, "omp_set_num_threads");
    }
}

/* OpenMP keeps a count for each thread, and OpenBLAS follows that of the thread that calls it. */
static void suspend_openmp(void)
{
    static _Thread_local bool introduced;
    if (!set_openmp_threads)
        return;
    /* LLVM's OpenMP moves a thread that it meets for the first time to a mask of its own. */
    cpu_set_t mask;
    const bool first = !introduced && sched_getaffinity(0, sizeof mask, &mask) == 0;
    callers_openmp_threads = get_openmp_threads();
    set_openmp_threads(1);
    if (first)
        sched_setaffinity(0, sizeof mask, &mask);
    introduced = true;
}

static void restore_openmp(void)
{
    if (set_openmp_threads)
        set_openmp_threads(callers_openmp_threads);
}

/* OpenBLAS would set the calling thread's OpenMP count too. */
static void set_threads(int count)
{
    suspend_openmp();
    openblas_set_num_threads(count);
    restore_openmp();
}

nestchol_status nc_blas_hold(int workers)
{
    /* Twice the buffers, since the solver may take half of the space that is left. */
    NC_TRY(nc_check_address_space(workers, 2 * (size_t)BUFFER_BYTES, 0));
    pthread_mutex_lock(&blas->lock);
    blas->holders++;
    if (blas->host_threads == 0) {
        blas->host_threads = openblas_get_num_threads();
        set_threads(1);
    }
    pthread_mutex_unlock(&blas->lock);
    return NESTCHOL_OK;
}

void nc_blas_release(void)
{
    pthread_mutex_lock(&blas->lock);
    if (--blas->holders == 0) {
        set_threads(blas->host_threads);
        blas->host_threads = 0;
    }
    pthread_mutex_unlock(&blas->lock);
}

void nc_blas_enter(void)
{
    if (serial)
        pthread_rwlock_wrlock(&blas->calls);
    else
        pthread_rwlock_rdlock(&blas->calls);
    suspend_openmp();
}

void nc_blas_leave(void)
{
    restore_openmp();
    pthread_rwlock_unlock(&blas->calls);
}
