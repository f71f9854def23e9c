# libnestchol-mpi holds the plain library's objects too, so that the plain one links no MPI.
mpi = dependency('mpi', language: 'c', include_type: 'system')
mpi_deps = library_deps + [
  mpi,
  dependency(starpu.name().replace('starpu', 'starpumpi'), include_type: 'system'),
  cc.find_library('ptscotch'),
]
mpi_internal = static_library('nestchol-mpi-internal',
  'comm.c', 'cores.c', 'distribute.c', 'partition.c', 'slab.c', 'solver.c',
  '../runtime/engine_mpi.c', '../runtime/transport_mpi.c',
  objects: internal.extract_all_objects(recursive: true), include_directories: private_include,
  dependencies: mpi_deps, gnu_symbol_visibility: 'hidden', pic: true)
mpi_internal_dep = declare_dependency(link_with: mpi_internal, include_directories: private_include,
  dependencies: mpi_deps)

libnestchol_mpi = shared_library('nestchol-mpi', link_whole: mpi_internal, dependencies: mpi_deps,
  version: meson.project_version(), install: true)
nestchol_mpi_dep = declare_dependency(link_with: libnestchol_mpi,
  include_directories: public_include, dependencies: mpi)
install_headers('../../include/nestchol_mpi.h')
import('pkgconfig').generate(name: 'nestchol-mpi', description: 'nestchol across MPI ranks',
  libraries: ['-L${libdir}', '-lnestchol-mpi'])
