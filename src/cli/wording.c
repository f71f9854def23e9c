#include "cli/wording.h"

#include <string.h>

#include "cli/command.h"
#include "io/formats.h"
#include "io/numbering.h"

static const struct {
    const char *library, *command;
} hints[] = {
    {"allow more iterations and go on from this x",
     "raise --max-iterations and go on with this x as --guess"},
    {"leave the method to auto", "leave out --method"},
    {"try the method exact", "try --method exact"},
    {"raise the tolerance or leave it unset", "raise --tol or leave it out"},
    {"use the clustered dissection with more leaves",
     "use --dissection clustered and more --leaves"},
    {"use more leaves", "raise --leaves"},
};

static const char *how_to_declare_symmetry(const nestchol_file *file)
{
    if (file->format == nc_matrix_market.name)
        return "change 'general' to 'symmetric' in the file's banner";
    if (file->format == nc_harwell_boeing.name)
        return "make S the second letter of the type on the file's line 3, as in RSA";
    return "write the file with both, as PETSc does for MATAIJ";
}

const char *nc_reword(const nestchol_file *file)
{
    nc_renumber_message(file);
    const char *message = nestchol_message(), *found = strstr(message, NC_ONE_TRIANGLE_HINT);
    if (found)
        nc_explain("%.*s" NC_ONE_TRIANGLE_HINT ", so %s", (int)(found - message), message,
                   how_to_declare_symmetry(file));
    for (size_t k = 0; k < sizeof hints / sizeof *hints; k++) {
        found = strstr(message, hints[k].library);
        if (found)
            nc_explain("%.*s%s%s", (int)(found - message), message, hints[k].command,
                       found + strlen(hints[k].library));
    }
    return message;
}

void nc_require_for(const nestchol_file *file, nestchol_status status)
{
    if (status != NESTCHOL_OK)
        nc_die(status, "%s", nc_reword(file));
}
