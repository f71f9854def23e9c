/* What the tests of files share. They run in a temporary folder of their own. */
#ifndef NC_TESTS_IO_SUPPORT_H
#define NC_TESTS_IO_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "nestchol.h"

#define GENERAL "%%MatrixMarket matrix coordinate real general\n"
#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"
#define ARRAY "%%MatrixMarket matrix array real general\n"
#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef nestchol_status (*reader)(nestchol_solver *, const char *, nestchol_file **);

int enter_folder(void **state);
int leave_folder(void **state);

/* The path of a file that holds the text until the next call. */
const char *file_of(const char *text);

nestchol_file *must_read(reader read, const char *path);
void must_refuse(reader read, const char *path, nestchol_status status, const char *cause);

void assert_same_bits(const double *found, const double *expected, int64_t count);
void assert_same_matrix(const nestchol_matrix *found, const nestchol_matrix *expected);

#endif
