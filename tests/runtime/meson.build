# These tests need their workers to run at once, so they do not share the machine with others.
recorded = declare_dependency(sources: 'recorded.c', dependencies: [internal_dep, cmocka])
foreach name, link_args : {
  'schedulers': [],
  'numa': ['-Wl,--wrap=hwloc_set_area_membind'],
}
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: recorded,
    link_args: link_args), suite: 'runtime', is_parallel: false, timeout: 180)
endforeach
