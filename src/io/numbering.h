/* Rows and columns in messages, as a file numbers them. */
#ifndef NC_IO_NUMBERING_H
#define NC_IO_NUMBERING_H

#include "nestchol.h"

/* The number of a file's first row. */
int nc_first_row_of(const nestchol_file *file);

/* This thread's message names entries as "(i, j)", from 0. Give them the file's numbers. */
void nc_renumber_message(const nestchol_file *file);

#endif
