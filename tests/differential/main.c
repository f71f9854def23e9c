/* The differential test's command: runs each case in a process of its own, and counts. */
#include "scenario.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char usage[] = "usage: differential [--verbose] [--small] [--dump] FIRST COUNT\n"
                            "  --verbose  print every case, and not only the failures\n"
                            "  --small    leave out the cases of over a million entries\n"
                            "  --dump     write each solve's A, b and guess to case-*.mtx\n";

typedef struct tally {
    long cases, faults[FAULTS], endings[STATUSES][REASONS], unreferenced;
} tally;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Processor time catches a loop on a busy machine too. The alarm catches a deadlock. */
static void limit_time(unsigned seconds)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(5 * seconds);
}

/* `result` is shared with the child. */
static void run_apart(long number, bool dump, outcome *result)
{
    memset(result, 0, sizeof *result);
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        limit_time(is_large_case(number) ? 200 : 40);
        run_case(number, dump, result);
        exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("differential");
        exit(2);
    }
    if (WIFSIGNALED(status)) {
        int number_of_signal = WTERMSIG(status);
        result->found = number_of_signal == SIGXCPU || number_of_signal == SIGALRM ? HANG : CRASH;
        append(&result->story, " -> %s", strsignal(number_of_signal));
    } else if (WEXITSTATUS(status)) {
        result->found = CRASH;
        append(&result->story, " -> exit status %d", WEXITSTATUS(status));
    }
}

static void count_case(tally *total, const outcome *result)
{
    total->cases++;
    total->faults[result->found]++;
    total->unreferenced += result->unreferenced;
    for (int status = 0; status < STATUSES; status++)
        for (reason by = 0; by < REASONS; by++)
            total->endings[status][by] += result->endings[status][by];
}

static void print_tally(const tally *total)
{
    puts("Solves and refusals:");
    for (int status = 0; status < STATUSES; status++)
        for (reason by = 0; by < REASONS; by++)
            if (total->endings[status][by])
                printf("%8ld %s%s%s\n", total->endings[status][by], nestchol_status_name(status),
                       by ? " by " : "", reason_name(by));
    printf("%8ld of the solves had no reference\n", total->unreferenced);
    long passed = total->faults[NO_FAULT];
    if (passed < total->cases)
        puts("Failures:");
    for (fault kind = NO_FAULT + 1; kind < FAULTS; kind++)
        if (total->faults[kind])
            printf("%8ld %s\n", total->faults[kind], fault_name(kind));
    printf("%ld passed, %ld failed\n", passed, total->cases - passed);
}

static bool read_number(const char *word, long *number)
{
    char *end;
    *number = strtol(word, &end, 10);
    return end != word && !*end && *number >= 0 && *number <= INT32_MAX;
}

int main(int argc, char **argv)
{
    int verbose = 0, small = 0, dump = 0, flag;
    const struct option flags[] = {{"verbose", no_argument, &verbose, 1},
                                   {"small", no_argument, &small, 1},
                                   {"dump", no_argument, &dump, 1},
                                   {0}};
    do
        flag = getopt_long(argc, argv, "", flags, NULL);
    while (flag == 0);
    long first, count;
    if (flag != -1 || argc - optind != 2 || !read_number(argv[optind], &first) ||
        !read_number(argv[optind + 1], &count)) {
        fputs(usage, stderr);
        return 2;
    }
    outcome *result =
        mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (result == MAP_FAILED) {
        perror("differential");
        return 2;
    }

    tally total = {0};
    for (long number = first; number < first + count; number++) {
        if (small && is_large_case(number))
            continue;
        double start = now();
        run_apart(number, dump, result);
        count_case(&total, result);
        if (result->found || verbose)
            printf("case %ld: %s (%.3f s): %s\n", number, fault_name(result->found), now() - start,
                   result->story.chars);
    }
    print_tally(&total);
    return total.faults[NO_FAULT] < total.cases;
}
