/* How the process ends. */
#ifndef NC_CLI_PROCESS_H
#define NC_CLI_PROCESS_H

/* From the main thread. Afterwards a fatal signal leaves no temporary file, lost output is an
 * error, and exit cannot hang. */
void nc_guard_process(void);

#endif
