install_environment = environment({
  'SOURCE': meson.project_source_root(),
  'BUILD': meson.project_build_root(),
  'VERSION': meson.project_version(),
  'PREFIX': get_option('prefix'),
  'LIBDIR': get_option('libdir'),
  'STARPU_LIBDIR': starpu_libdir,
})
install_environment.prepend('PKG_CONFIG_PATH', starpu_libdir / 'pkgconfig')

foreach name : ['library', 'pip']
  test('install-' + name, pytest_python,
    args: [pytest_arguments, files('test_@0@.py'.format(name))], env: install_environment,
    suite: 'install', is_parallel: false, timeout: 600)
endforeach
