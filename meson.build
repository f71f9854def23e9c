project('nestchol', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'default_library=both'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DNC_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', language: 'c')

public_include = include_directories('include')
private_include = include_directories('include', 'src', '.')

libm = cc.find_library('m')
jansson = dependency('jansson', include_type: 'system')
archive = dependency('libarchive', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
starpu = dependency('starpu-1.4', 'starpu-1.3', include_type: 'system')
openblas = dependency('openblas', include_type: 'system')
library_deps = [
  libm, jansson, archive, zlib, starpu,
  dependency('threads'), dependency('dl'),
  dependency('hwloc', include_type: 'system'),
  openblas,
  dependency('lapacke', include_type: 'system'),
  cc.find_library('scotch'), cc.find_library('scotcherr'),
  cc.find_library('camd'), cc.find_library('amd'),
]

# A StarPU in a prefix of its own must stay in reach after installing, since the system's may have
# the same name and other structure sizes. Meson strips the path that it adds itself; the final
# slash makes ours a different one.
starpu_libdir = starpu.get_variable('libdir')
starpu_rpath = starpu.get_variable('prefix') == '/usr' ? '' : starpu_libdir + '/'
starpu_path_flags = starpu_rpath == '' ? [] : ['-L' + starpu_libdir, '-Wl,-rpath,' + starpu_rpath]
# Binding symbols at load time keeps that work out of the first solve.
# A copy of the library is never unloaded, since StarPU and other copies point into it.
add_project_link_arguments('-Wl,-z,now', '-Wl,-z,nodelete', starpu_path_flags, language: 'c')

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

if get_option('python') or get_option('wheel')
  subdir('python')
endif
if get_option('wheel')
  subdir_done()
endif

libnestchol = library('nestchol', objects: internal.extract_all_objects(recursive: true),
  dependencies: library_deps, version: meson.project_version(), install: true)
nestchol_dep = declare_dependency(link_with: libnestchol, include_directories: public_include)
meson.override_dependency('nestchol', nestchol_dep)
install_headers('include/nestchol.h')

# Through this symbol a program that holds the static library finds the other copies in its process.
export_singletons = '-Wl,--export-dynamic-symbol=nestchol_singletons_1'

# The package files name libraries and not packages, so that a caller needs no other .pc file.
static_link_flags = starpu_path_flags + ['-l' + starpu.name(), '-lscotch', '-lscotcherr', '-lcamd',
  '-lamd', '-llapacke', '-lopenblas', '-lhwloc', '-larchive', '-lz', '-ljansson', '-lm', '-ldl',
  '-pthread', export_singletons]
import('pkgconfig').generate(name: 'nestchol',
  description: 'A parallel solver for large sparse symmetric positive definite systems',
  libraries: ['-L${libdir}', '-lnestchol'], libraries_private: static_link_flags)

cmake_files = {
  'nestcholConfig.cmake': '''
get_filename_component(_libdir "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
file(RELATIVE_PATH _headers "@0@" "@1@")
get_filename_component(_headers "${_libdir}/${_headers}" ABSOLUTE)
set(nestchol_FORTRAN_SOURCE "${_headers}/nestchol.f90")
if(EXISTS "${_libdir}/libnestchol.so" AND NOT TARGET nestchol::nestchol)
  add_library(nestchol::nestchol SHARED IMPORTED)
  set_target_properties(nestchol::nestchol PROPERTIES
    IMPORTED_LOCATION "${_libdir}/libnestchol.so" INTERFACE_INCLUDE_DIRECTORIES "${_headers}")
endif()
if(EXISTS "${_libdir}/libnestchol.a" AND NOT TARGET nestchol::static)
  add_library(nestchol::static STATIC IMPORTED)
  set_target_properties(nestchol::static PROPERTIES
    IMPORTED_LOCATION "${_libdir}/libnestchol.a" INTERFACE_INCLUDE_DIRECTORIES "${_headers}"
    INTERFACE_LINK_LIBRARIES "@2@")
endif()
unset(_libdir)
unset(_headers)
'''.format(get_option('prefix') / get_option('libdir'),
    get_option('prefix') / get_option('includedir'), ';'.join(static_link_flags)),
  'nestcholConfigVersion.cmake': '''
set(PACKAGE_VERSION @0@)
if(PACKAGE_FIND_VERSION_MAJOR EQUAL @1@ AND PACKAGE_FIND_VERSION VERSION_LESS_EQUAL @0@)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL @0@)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
'''.format(meson.project_version(), meson.project_version().split('.')[0]),
}
foreach name, text : cmake_files
  configure_file(output: name, command: ['echo', text.strip()], capture: true,
    install_dir: get_option('libdir') / 'cmake' / 'nestchol')
endforeach

if get_option('mpi') or get_option('petsc')
  subdir('src/mpi')
endif
subdir('src/cli')
subdir('fortran')
if get_option('petsc')
  subdir('petsc')
endif
if get_option('tests')
  subdir('examples')
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif
