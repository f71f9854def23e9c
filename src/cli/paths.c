#include "cli/paths.h"

#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "io/output.h"

static bool is_input(const nc_path *path)
{
    return path->use == NC_READS || path->use == NC_UPDATES;
}

static bool is_standard(const nc_path *path)
{
    return strcmp(path->name, "-") == 0;
}

static bool locate(const nc_path *path, nc_place *place)
{
    if (!is_standard(path))
        return nc_locate(path->name, place);
    place->new_name[0] = '\0';
    return fstat(is_input(path) ? STDIN_FILENO : STDOUT_FILENO, &place->file) == 0;
}

/* Only a regular file can be overwritten, and /dev/null takes any number of outputs. */
static bool share_a_file(const nc_path *earlier, const nc_path *output)
{
    nc_place a, b, sink;
    if (!locate(earlier, &a) || !locate(output, &b) || !nc_same_place(&a, &b))
        return false;
    if (is_input(earlier))
        return S_ISREG(a.file.st_mode);
    return !(nc_locate("/dev/null", &sink) && nc_same_place(&a, &sink));
}

bool nc_is_standard_output(const char *name)
{
    return name && (strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0 ||
                    share_a_file(&NC_PRINTOUT, &(nc_path){NC_WRITES, .name = name}));
}

static void check_pair(const nc_path *a, const nc_path *b)
{
    if (is_input(a) && is_input(b)) {
        if (is_standard(a) && is_standard(b))
            nc_die(NESTCHOL_BAD_INPUT, "only one file can come from standard input");
    } else if (is_input(a)) {
        if (!(a->use == NC_UPDATES && b->use == NC_SOLVES) && share_a_file(a, b))
            nc_die(NESTCHOL_BAD_INPUT, "%s would overwrite %s, '%s': write to another file",
                   b->role, a->role, a->name);
    } else if (!is_input(b) && a < b && a->use != NC_PRINTS && b->use != NC_PRINTS) {
        if (nc_is_standard_output(a->name) && nc_is_standard_output(b->name))
            nc_die(NESTCHOL_BAD_INPUT, "only one of %s and %s can use standard output", a->role,
                   b->role);
        if (share_a_file(a, b))
            nc_die(NESTCHOL_BAD_INPUT, "%s and %s are the same file, '%s': give each its own",
                   a->role, b->role, b->name);
    }
}

void nc_check_paths(const nc_path *paths)
{
    for (const nc_path *a = paths; a->role; a++)
        for (const nc_path *b = paths; b->role; b++)
            if (a != b && a->name && b->name)
                check_pair(a, b);
}
