/* The nestchol command: finds the subcommand, and hands it the remaining arguments. */
#include <string.h>

#include "cli/command.h"
#include "cli/process.h"
#include "cli/suggest.h"

static const nc_command *const commands[] = {&nc_solve_command,   &nc_info_command,
                                             &nc_convert_command, &nc_generate_command,
                                             &nc_compare_command, NULL};

static void print_version(FILE *stream, struct argp_state *state)
{
    (void)state;
    fprintf(stream, "nestchol %s\n", nestchol_version());
}

static void print_help(FILE *stream)
{
    fputs("Usage: nestchol COMMAND [OPTION...] [ARGUMENT...]\n"
          "Solve large sparse symmetric positive definite systems on all cores.\n\n"
          "Commands:\n",
          stream);
    for (const nc_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  nestchol generate lap3d 100 -o A.mtx\n"
          "  nestchol solve A.mtx --rhs b.mtx -o x.mtx\n\n"
          "'nestchol COMMAND --help' lists a command's options.\n",
          stream);
}

static int run(int argc, char **argv)
{
    static char title[NC_LONGEST_NAME];
    nc_suggestion typed = {.word = argv[0]};
    for (const nc_command *const *command = commands; *command; command++) {
        if (strcmp(typed.word, (*command)->name) == 0) {
            snprintf(title, sizeof title, "nestchol %s", typed.word);
            argv[0] = title;
            return (*command)->run(argc, argv);
        }
        nc_offer(&typed, (*command)->name, strlen((*command)->name));
    }
    nc_die(NESTCHOL_BAD_INPUT, "there is no command '%s'%s", typed.word,
           typed.best ? nc_suggest(&typed, "") : "; see 'nestchol --help'");
}

static bool is_flag(const char *argument, const char *letter, const char *name)
{
    return strcmp(argument, letter) == 0 || strcmp(argument, name) == 0;
}

int main(int argc, char **argv)
{
    nc_guard_process();
    argp_program_version_hook = print_version;
    if (argc < 2) {
        print_help(stderr);
        return NC_EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run(2, (char *[]){argv[2], "--help", NULL});
    if (is_flag(argv[1], "-h", "--help") || is_flag(argv[1], "-?", "help"))
        print_help(stdout);
    else if (is_flag(argv[1], "-V", "--version"))
        print_version(stdout, NULL);
    else
        return run(argc - 1, argv + 1);
    return NC_EXIT_OK;
}
