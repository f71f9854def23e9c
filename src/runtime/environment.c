#include "runtime/environment.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"

static const char *const COUNTS[] = {"STARPU_BUS_CALIBRATE",
                                     "STARPU_CALIBRATE",
                                     "STARPU_DISK_SWAP_SIZE",
                                     "STARPU_FXT_TRACE",
                                     "STARPU_LIMIT_CPU_MEM",
                                     "STARPU_LIMIT_CPU_NUMA_MEM",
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
                                     "STARPU_USE_NUMA",
                                     "STARPU_WORKERS_GETBIND",
                                     "STARPU_WORKERS_NOBIND",
                                     NULL};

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

/* The entries in a list of numbers and ranges, as in "0 2,4-6 8-", or 0 if it is malformed. An open
 * range ends before `end`. */
static int64_t count_entries(const char *text, int end)
{
    int64_t count = 0;
    for (text += strspn(text, " \t\n"); *text; text += strspn(text, ", \t\n")) {
        const size_t digits = digits_in(text);
        if (digits == 0 || digits > MOST_DIGITS)
            return 0;
        const long first = strtol(text, NULL, 10);
        long last = first;
        text += digits;
        if (*text == '-') {
            const size_t more = digits_in(++text);
            if (more > MOST_DIGITS)
                return 0;
            last = more > 0 ? strtol(text, NULL, 10) : end - 1;
            text += more;
        }
        count += NC_MAX(first, last) - first + 1;
    }
    return count;
}

nestchol_status nc_check_list(const char *name, int end, int most)
{
    const char *text = nc_getenv(name);
    const int64_t count = text ? count_entries(text, end) : 1;
    if (count == 0 || count > most)
        return NC_FAIL(
            NESTCHOL_BAD_INPUT,
            "%s is \"%.40s\", but must list 1 to %d numbers from 0 up, as in \"0 2 4-7\"", name,
            text, most);
    return NESTCHOL_OK;
}

nestchol_status nc_read_environment(nc_worker_settings *settings)
{
    for (const char *const *name = COUNTS; *name; name++) {
        const char *text = nc_getenv(*name);
        if (text && (text[digits_in(text)] || strlen(text) > MOST_DIGITS))
            return NC_FAIL(NESTCHOL_BAD_INPUT,
                           "%s is \"%.40s\", but StarPU takes only whole numbers from 0 up, of at "
                           "most nine digits",
                           *name, text);
    }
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
    if (*length / 2 == MOST_SETTINGS || !*setting->value)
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
