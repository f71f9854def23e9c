# One program a solver, all around one harness. bench/run builds and runs them.
harness = static_library('bench-harness',
  'drivers/check.c', 'drivers/harness.c', 'drivers/rcm.c', 'drivers/support.c', 'drivers/system.c',
  dependencies: jansson)

mpi = dependency('mpi-c', include_type: 'system')
petsc = dependency('petsc', include_type: 'system')
hypre = declare_dependency(dependencies: cc.find_library('HYPRE'),
  include_directories: include_directories('/usr/include/hypre', is_system: true))

drivers = {
  'nestchol': {'team': 'single', 'needs': [nestchol_dep]},
  'cholmod': {'team': 'single', 'needs': [cc.find_library('cholmod')]},
  'pardiso': {'team': 'single', 'needs': [dependency('dl')]},
  'mumps': {'team': 'mpi', 'needs': [cc.find_library('dmumps'), mpi]},
  'boomeramg': {'team': 'mpi', 'needs': [hypre, mpi]},
  'petsc': {'team': 'mpi', 'needs': [petsc, mpi]},
}
if get_option('mpi')
  drivers += {'nestchol-mpi': {'team': 'mpi', 'needs': [nestchol_mpi_dep]}}
endif
foreach name, driver : drivers
  executable('time-' + name,
    'drivers/solver_@0@.c'.format(name.underscorify()), 'drivers/team_@0@.c'.format(driver['team']),
    link_whole: harness, dependencies: driver['needs'] + [jansson, libm])
endforeach

test('bench', find_program('/usr/bin/python3'), suite: 'bench', timeout: 120,
  args: [files('tests/test_bench.py'), meson.current_build_dir()],
  env: {'PYTHONPATH': meson.current_source_dir()})
