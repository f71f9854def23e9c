project('nestchol', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DNC_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', language: 'c')

public_include = include_directories('include')
private_include = include_directories('include', 'src', '.')

libm = cc.find_library('m')
jansson = dependency('jansson', include_type: 'system')
archive = dependency('libarchive', include_type: 'system')
starpu = dependency('starpu-1.4', 'starpu-1.3', include_type: 'system')
library_deps = [
  libm, jansson, archive, starpu,
  dependency('threads'),
  dependency('hwloc', include_type: 'system'),
  dependency('openblas', include_type: 'system'),
  dependency('lapacke', include_type: 'system'),
  cc.find_library('scotch'), cc.find_library('scotcherr'),
  cc.find_library('camd'), cc.find_library('amd'),
]

# Each folder adds its files to library_sources, or its own libraries to library_parts.
library_sources = []
library_parts = []
subdir('src')
subdir('codelets')
subdir('src/io')

# The library with its private names in reach, for the tests.
internal = static_library('nestchol-internal', library_sources,
  include_directories: private_include, dependencies: library_deps, link_whole: library_parts,
  gnu_symbol_visibility: 'hidden', pic: true)
internal_dep = declare_dependency(link_with: internal, include_directories: private_include,
  dependencies: library_deps)

libnestchol = library('nestchol', objects: internal.extract_all_objects(recursive: true),
  dependencies: library_deps, version: meson.project_version(),
  install: true)
nestchol_dep = declare_dependency(link_with: libnestchol, include_directories: public_include)
install_headers('include/nestchol.h')

subdir('src/cli')
if get_option('tests')
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif
