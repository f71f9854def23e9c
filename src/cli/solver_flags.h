/* The library's option table as flags. */
#ifndef NC_CLI_SOLVER_FLAGS_H
#define NC_CLI_SOLVER_FLAGS_H

#include "cli/command.h"

/* The children of a parser that takes a flag for each option. On ARGP_KEY_INIT that parser must put
 * a nestchol_solver in child_inputs[0]. Called once in a process. */
const struct argp_child *nc_solver_flags(void);

#endif
