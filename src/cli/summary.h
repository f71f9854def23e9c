/* A solve's report, for people. */
#ifndef NC_CLI_SUMMARY_H
#define NC_CLI_SUMMARY_H

#include "cli/json.h"

/* `report` is the object that --json prints. Its table of levels is shown if it has one. */
void nc_print_summary(FILE *stream, const json_t *report);

#endif
