petsc_program = executable('petsc-program', 'program.c', dependencies: petsc_deps + libm)

test('petsc', pytest_python, args: [pytest_arguments, files('test_plugin.py')],
  env: mpi_environment + {'PROGRAM': petsc_program.full_path(), 'PLUGIN': petsc_plugin.full_path()},
  depends: [petsc_program, petsc_plugin], suite: 'petsc', timeout: 600, is_parallel: false)

if get_option('python')
  test('petsc-python', pytest_python, args: [pytest_arguments, files('test_beside_python.py')],
    env: mpi_environment + {'PLUGIN': petsc_plugin.full_path(), 'PYTHONPATH': python_path},
    depends: [petsc_plugin, python_package], suite: 'petsc', timeout: 120, is_parallel: false)
endif
