core_support = static_library('core-support', 'guest.c', 'matrices.c', 'mock_root.c', 'support.c',
  dependencies: [cmocka, internal_dep])

core_environment = {
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0', # malloc then counts exactly the bytes in use
  'HWLOC_COMPONENTS': '-pci', # that plug-in of hwloc's leaks at each start of StarPU
}

# One at a time: StarPU's idle workers spin, and would slow each other down.
foreach topic : ['accuracy', 'auto', 'blocks', 'cases', 'exact', 'factor', 'guest', 'input', 'kernels',
    'ladder', 'limits', 'memory', 'null_space', 'operator', 'options', 'repeat', 'report',
    'singular', 'sizes', 'solve', 'tree', 'update', 'verdict']
  test(topic, executable('test_' + topic, 'test_' + topic + '.c', link_with: core_support,
      dependencies: [cmocka, internal_dep]),
    suite: 'core', timeout: 300, is_parallel: false, workdir: meson.current_build_dir(),
    env: core_environment)
endforeach
