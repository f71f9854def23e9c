#include "runtime/environment.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const COUNTS[] = {"STARPU_BUS_CALIBRATE",
                                     "STARPU_CALIBRATE",
                                     "STARPU_FXT_TRACE",
                                     "STARPU_LIMIT_MAX_SUBMITTED_TASKS",
                                     "STARPU_LIMIT_MIN_SUBMITTED_TASKS",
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

static const char *const PRIORITIES[] = {"STARPU_MIN_PRIO", "STARPU_MAX_PRIO", NULL};
static const char *const LISTS[] = {"STARPU_WORKERS_CPUID", "STARPU_WORKERS_COREID", NULL};

/* Each variable that is lent has a twin with this before its name. A program that another thread
 * spawns meanwhile inherits both, and so can tell a loan from the user's wish. */
static const char MARK[] = "NESTCHOL_LENT_";

enum { MOST_DIGITS = 9, MARK_LENGTH = sizeof MARK - 1 };

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether an entry of `list` is a loan, its twin, or an empty variable of StarPU's. */
static bool is_void(char *const *list, const char *entry)
{
    const char *equals = strchr(entry, '=');
    if (starts_with(entry, MARK) || (starts_with(entry, "STARPU_") && equals && !equals[1]))
        return true;
    for (; *list; list++)
        if (starts_with(*list, MARK) && !strcmp(*list + MARK_LENGTH, entry))
            return true;
    return false;
}

const char *nc_getenv(const char *name)
{
    const size_t length = strlen(name);
    char *const *const list = environ;
    for (char *const *entry = list; entry && *entry; entry++)
        if (starts_with(*entry, name) && (*entry)[length] == '=' && !is_void(list, *entry))
            return *entry + length + 1;
    return NULL;
}

static size_t digits_in(const char *text)
{
    return strspn(text, "0123456789");
}

int nc_number_from(const char *name, int otherwise)
{
    const char *text = nc_getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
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

static bool is_count(const char *text)
{
    const size_t digits = digits_in(text);
    return digits > 0 && digits <= MOST_DIGITS && !text[digits];
}

static bool is_integer(const char *text)
{
    return is_count(text + (*text == '-' || *text == '+'));
}

/* Numbers and ranges, as in "0 2,4-6 8-". */
static bool is_list(const char *text)
{
    text += strspn(text, " \t\n");
    do {
        const size_t digits = digits_in(text);
        if (digits == 0 || digits > MOST_DIGITS)
            return false;
        text += digits;
        if (*text == '-')
            text += 1 + digits_in(text + 1);
        text += strspn(text, ", \t\n");
    } while (*text);
    return true;
}

static nestchol_status check(const char *const *names, bool (*is_valid)(const char *),
                             const char *kind)
{
    for (; *names; names++) {
        const char *text = nc_getenv(*names);
        if (text && !is_valid(text))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is \"%.40s\", which is not %s", *names, text,
                           kind);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_read_environment(nc_worker_settings *settings)
{
    NC_TRY(check(COUNTS, is_count, "a count"));
    NC_TRY(check(PRIORITIES, is_integer, "an integer"));
    NC_TRY(check(LISTS, is_list, "a list of numbers from 0 up, such as \"0 2 4-7\""));
    const int ncpu = nc_number_from("STARPU_NCPU", nc_number_from("STARPU_NCPUS", -1));
    if (ncpu == 0 && settings->workers == 0)
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "STARPU_NCPU is 0, so StarPU has no CPU worker");
    settings->starpu_ncpu = ncpu < 0 ? 0 : ncpu;
    settings->omp_num_threads = openmp_threads();
    settings->reserved = nc_number_from("STARPU_RESERVE_NCPU", 0);
    return NESTCHOL_OK;
}

/* setenv may free the list under a thread that is reading it. So `environ` points to another copy
 * for a while, and neither list is ever freed. */

enum { MOST_SETTINGS = 12, SETTING_BYTES = MARK_LENGTH + 320 };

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

/* Each setting takes two entries of the list, which share their text. */
static void lend(const nc_setting *setting, int64_t *length)
{
    if (*length / 2 == MOST_SETTINGS)
        return;
    char *text = loan.text[*length / 2];
    snprintf(text, SETTING_BYTES, "%s%s=%s", MARK, setting->name, setting->value);
    loan.list[(*length)++] = text;
    loan.list[(*length)++] = text + MARK_LENGTH;
}

/* The settings come first, and so hide the user's of the same name. Void entries are left out. */
static bool copy_environment(const nc_setting *defaults, const nc_setting *overrides)
{
    int64_t count = 0, length = 0;
    while (environ && environ[count])
        count++;
    const int64_t needed = count + 2 * (int64_t)MOST_SETTINGS + 1;
    if (needed > loan.capacity) {
        char **list = NC_ZEROS(&loan.arena, char *, 2 * needed);
        if (!list)
            return false;
        loan.list = list;
        loan.capacity = 2 * needed;
    }
    for (const nc_setting *s = overrides; s && s->name; s++) {
        const char *given = nc_getenv(s->name);
        if (!given || strcmp(given, s->value) != 0)
            lend(s, &length);
    }
    for (const nc_setting *s = defaults; s && s->name; s++)
        if (!nc_getenv(s->name))
            lend(s, &length);
    for (int64_t k = 0; k < count; k++)
        if (!is_void(environ, environ[k]))
            loan.list[length++] = environ[k];
    loan.list[length] = NULL;
    return true;
}

/* A library that the call loaded has set a variable, which gave the process a list of libc's. It
 * stays without the void entries. */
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
