#include "runtime/environment.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const NUMBERS[] = {"STARPU_BUS_CALIBRATE",
                                      "STARPU_CALIBRATE",
                                      "STARPU_FXT_TRACE",
                                      "STARPU_LIMIT_MAX_SUBMITTED_TASKS",
                                      "STARPU_LIMIT_MIN_SUBMITTED_TASKS",
                                      "STARPU_MAX_PRIO",
                                      "STARPU_MIN_PRIO",
                                      "STARPU_NCPU",
                                      "STARPU_NCPUS",
                                      "STARPU_NCUDA",
                                      "STARPU_NOPENCL",
                                      "STARPU_PROFILING",
                                      "STARPU_RESERVE_NCPU",
                                      "STARPU_SILENT",
                                      "STARPU_WORKERS_GETBIND",
                                      "STARPU_WORKERS_NOBIND",
                                      NULL};

enum { MOST_DIGITS = 9 };

static size_t digits_in(const char *text)
{
    return strspn(text, "0123456789");
}

int nc_number_from(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text && *text ? (int)strtol(text, NULL, 10) : otherwise;
}

/* The variable is a list, with the outermost level first. Like OpenMP, ignore a bad one. */
static int openmp_threads(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    if (!text)
        return 0;
    text += strspn(text, " \t");
    const size_t digits = digits_in(text);
    return digits <= MOST_DIGITS && strchr(", \t", text[digits]) ? (int)strtol(text, NULL, 10) : 0;
}

nestchol_status nc_read_environment(nc_worker_settings *settings)
{
    for (const char *const *name = NUMBERS; *name; name++) {
        const char *text = getenv(*name);
        if (text && (text[digits_in(text)] || strlen(text) > MOST_DIGITS))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is \"%.40s\", which is not a count", *name,
                           text);
    }
    const int ncpu = nc_number_from("STARPU_NCPU", nc_number_from("STARPU_NCPUS", -1));
    if (ncpu == 0 && settings->workers == 0)
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "STARPU_NCPU is 0, so StarPU has no CPU worker");
    settings->starpu_ncpu = ncpu < 0 ? 0 : ncpu;
    settings->omp_num_threads = openmp_threads();
    settings->reserved = nc_number_from("STARPU_RESERVE_NCPU", 0);
    return NESTCHOL_OK;
}

/* setenv may free the list under a thread that is reading it. So `environ` points to a longer copy
 * for a while, and neither list is ever freed. */

enum { MOST_SETTINGS = 12, SETTING_BYTES = 320 };

static struct {
    nc_arena arena;
    char **list;
    int64_t capacity;
    char text[MOST_SETTINGS][SETTING_BYTES];
} loan;

static bool is_lent(const char *entry)
{
    return (uintptr_t)entry - (uintptr_t)loan.text < sizeof loan.text;
}

static void lend(const nc_setting *setting, int64_t *lent)
{
    if (*lent == MOST_SETTINGS)
        return;
    snprintf(loan.text[*lent], SETTING_BYTES, "%s=%s", setting->name, setting->value);
    loan.list[*lent] = loan.text[*lent];
    ++*lent;
}

/* The settings come first, and so hide the user's of the same name. */
static bool copy_environment(const nc_setting *defaults, const nc_setting *overrides)
{
    int64_t count = 0, lent = 0;
    while (environ && environ[count])
        count++;
    if (count + MOST_SETTINGS >= loan.capacity) {
        char **list = NC_ZEROS(&loan.arena, char *, 2 * (count + MOST_SETTINGS));
        if (!list)
            return false;
        loan.list = list;
        loan.capacity = 2 * (count + MOST_SETTINGS);
    }
    for (const nc_setting *s = overrides; s && s->name; s++)
        lend(s, &lent);
    for (const nc_setting *s = defaults; s && s->name; s++)
        if (!getenv(s->name))
            lend(s, &lent);
    for (int64_t k = 0; k <= count; k++)
        loan.list[lent + k] = k < count ? environ[k] : NULL;
    return true;
}

/* A library that the call loaded has set a variable, which gave the process a list of libc's. */
static void remove_lent_entries(void)
{
    char **kept = environ;
    for (char **entry = environ; *entry; entry++)
        if (!is_lent(*entry))
            *kept++ = *entry;
    *kept = NULL;
}

int nc_lend_settings(const nc_setting *defaults, const nc_setting *overrides,
                     int (*function)(void *), void *argument)
{
    char **const before = environ;
    if (!copy_environment(defaults, overrides))
        return -ENOMEM;
    __atomic_store_n(&environ, loan.list, __ATOMIC_RELEASE);
    const int result = function(argument);
    if (environ == loan.list)
        environ = before;
    else
        remove_lent_entries();
    return result;
}
