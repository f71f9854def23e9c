petsc_deps = [dependency('petsc', version: '>=3.18', include_type: 'system'), mpi]

# PETSc finds the function that registers the plug-in by this file's name.
petsc_plugin = shared_module('petscnestchol', 'failures.c', 'pc.c',
  dependencies: petsc_deps + nestchol_mpi_dep, install: true, install_rpath: '$ORIGIN')
