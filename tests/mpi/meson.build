ranks_test = executable('test_ranks', 'failures.c', 'ranks.c', 'solving.c', 'test_ranks.c',
  link_with: core_support, dependencies: [cmocka, mpi_internal_dep])

foreach ranks : ['1', '2', '3', '4']
  test('ranks-' + ranks, mpirun, args: ['-n', ranks, ranks_test], env: mpi_environment,
    suite: 'mpi', timeout: 300, is_parallel: false)
endforeach

communicators_test = executable('test_communicators', 'ranks.c', 'test_communicators.c',
  link_with: core_support, dependencies: [cmocka, mpi_internal_dep])
test('communicators', mpirun, args: ['-n', '4', communicators_test],
  env: mpi_environment + {'STARPU_HOME': meson.current_build_dir()},
  suite: 'mpi', timeout: 120, is_parallel: false)

test('ranks-command', system_python, args: ['-B', files('test_command.py'), '-v'],
  env: mpi_environment + {
    'NESTCHOL': nestchol_command.full_path(),
    'NESTCHOL_MPI': nestchol_mpi_command.full_path(),
    'PYTHONPATH': meson.current_source_dir() / '..' / 'cli',
  },
  depends: [nestchol_command, nestchol_mpi_command], suite: 'mpi', timeout: 300, is_parallel: false)
