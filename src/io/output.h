/* Output that never leaves half a file behind. */
#ifndef NC_IO_OUTPUT_H
#define NC_IO_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/status.h"

/* Call write(stream, context) in the C locale, and replace `path` only if all of it was written.
 * `write` need not check the stream for errors. A symbolic link stays, and its target is replaced.
 * What cannot be replaced is written in place: a device, a FIFO, and standard output ("-"). */
nestchol_status nc_write_whole(const char *path, nestchol_status (*write)(FILE *, void *context),
                               void *context);

/* Where a path leads: to a file, or to a new name in a folder. */
typedef struct nc_place {
    struct stat file; /* or the folder */
    char new_name[NAME_MAX + 1];
} nc_place;

/* False if there is no such folder. */
bool nc_locate(const char *path, nc_place *place);
bool nc_same_place(const nc_place *a, const nc_place *b);

/* Remove the temporary file that this thread is writing. For a handler of a fatal signal. */
void nc_abandon_output(void);

#endif
