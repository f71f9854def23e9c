/* The library's messages in the command's terms. */
#ifndef NC_CLI_WORDING_H
#define NC_CLI_WORDING_H

#include "nestchol.h"

/* Where the library's advice on a matrix with one triangle starts. */
#define NC_ONE_TRIANGLE_HINT "; only one triangle is stored"

/* This thread's message about the matrix in `file`, with the file's numbering and the command's
 * flags. Call it once for a message. */
const char *nc_reword(const nestchol_file *file);

/* Die with that message unless the call succeeded. */
void nc_require_for(const nestchol_file *file, nestchol_status status);

#endif
