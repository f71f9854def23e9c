# These tests need their workers to run at once, so they do not share the machine with others.
runtime_env = {
  # That plug-in leaks at each start of StarPU. HWLOC_COMPONENTS would disable HWLOC_SYNTHETIC.
  'HWLOC_PLUGINS_BLACKLIST': 'hwloc_pci',
  'NESTCHOL': nestchol_command.full_path(),
  'PYTHONPATH': '@0@/tests/cli:@0@/bench'.format(meson.project_source_root()),
  'STARPU_TOOLS': starpu.get_variable('prefix') / 'bin',
}

recorded = declare_dependency(sources: 'recorded.c', dependencies: [internal_dep, cmocka])
foreach name, link_args : {
  'numa': ['-Wl,--wrap=hwloc_set_area_membind'],
  'pattern': [],
  'schedulers': [],
}
  test('runtime-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: recorded,
      link_args: link_args),
    env: runtime_env, suite: 'runtime', is_parallel: false, timeout: 180)
endforeach

foreach name : ['command', 'replay']
  test('runtime-' + name, find_program('/usr/bin/python3'),
    args: ['-B', files('test_@0@.py'.format(name)), '-v'], depends: nestchol_command,
    env: runtime_env, suite: 'runtime', is_parallel: false, timeout: 180)
endforeach

guest = declare_dependency(link_with: core_support, dependencies: [cmocka, internal_dep])
blas_spy = declare_dependency(sources: 'blas_spy.c', link_args: '-Wl,--wrap=cblas_dsyrk')
foreach name, more : {
  'fork': blas_spy,
  'movable': [],
  'placement': [],
  'policies': [],
  'workers': declare_dependency(link_args: '-Wl,--wrap=nc_cgroup_cores,--wrap=starpu_init'),
}
  test('runtime-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [guest, more]),
    env: runtime_env, suite: 'runtime', is_parallel: false, timeout: 300)
endforeach

test('runtime-copies',
  executable('test_copies', 'test_copies.c', dependencies: guest, link_args: export_singletons),
  env: runtime_env + {'LIBRARY': libnestchol.full_path()}, depends: libnestchol,
  suite: 'runtime', is_parallel: false, timeout: 180)

# Debian keeps each build of OpenBLAS in a folder of its own.
test_blas = executable('test_blas', 'test_blas.c', dependencies: [guest, blas_spy])
foreach build : ['serial', 'openmp', 'pthread']
  folder = dependency('openblas').get_variable('libdir') / '..' / 'openblas-' + build
  if import('fs').is_dir(folder)
    test('runtime-blas-' + build, test_blas, args: build,
      env: runtime_env + {'LD_LIBRARY_PATH': folder, 'OMP_NUM_THREADS': '2'},
      suite: 'runtime', is_parallel: false, timeout: 180)
  endif
endforeach
