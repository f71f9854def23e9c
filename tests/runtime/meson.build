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
