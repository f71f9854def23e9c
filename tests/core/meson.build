core_support = static_library('core-support', 'matrices.c', 'support.c',
  dependencies: [cmocka, internal_dep])

# One at a time: StarPU's idle workers spin, and would slow each other down.
# Without its thread caches, malloc counts exactly the bytes in use.
foreach topic : ['auto', 'blocks', 'cases', 'factor', 'guest', 'input', 'kernels', 'memory', 'options',
    'repeat', 'report', 'singular', 'solve', 'tree', 'update']
  test(topic, executable('test_' + topic, 'test_' + topic + '.c', link_with: core_support,
      dependencies: [cmocka, internal_dep]),
    suite: 'core', timeout: 300, is_parallel: false, workdir: meson.current_build_dir(),
    env: {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'})
endforeach
