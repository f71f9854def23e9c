/* PETSc's binary format is a series of big-endian objects:
 *   a vector         its class, its length, the values
 *   a sparse matrix  its class, rows, columns, entries, each row's length, the columns, the values
 *   a dense matrix   its class, rows, columns, -1, the values row by row
 * Integers and values have the sizes that PETSc was built with, which the file does not state. */
#ifndef NC_IO_PETSC_H
#define NC_IO_PETSC_H

enum {
    NC_PETSC_FIRST_CLASS = 1211211,
    NC_PETSC_VECTOR = 1211214,
    NC_PETSC_MATRIX = 1211216,
    NC_PETSC_LAST_CLASS = 1211230,
    NC_PETSC_DENSE = -1
};

#endif
