nestchol_mpi_command = executable('nestchol-mpi', 'engine.c', 'main.c', 'read.c', 'write.c',
  objects: solve_command.extract_all_objects(recursive: false), dependencies: mpi_internal_dep,
  install: true, install_rpath: starpu_rpath)
