/* A temporary folder for the files that StarPU writes as it starts. It aborts if it cannot. */
#ifndef NC_RUNTIME_FOLDER_H
#define NC_RUNTIME_FOLDER_H

#include <stddef.h>

#include "base/status.h"

/* StarPU cuts its paths at 256 bytes. */
typedef struct nc_folder {
    char path[220];
} nc_folder;

nestchol_status nc_make_folder(nc_folder *folder);
void nc_remove_folder(const nc_folder *folder);

/* Whether StarPU's files fit, with `more` bytes of ours. Call this before anything is written. */
nestchol_status nc_check_folder(const nc_folder *folder, size_t more);

/* The failure to use the folder, for the reason `error`, an errno. */
nestchol_status nc_refuse_folder(const nc_folder *folder, int error);

#endif
