# What `solve` needs, less its engine. nestchol-mpi shares it.
solve_command = static_library('solve-command',
  'arguments.c', 'command.c', 'draw_factor.c', 'draw_history.c', 'draw_tree.c', 'json.c',
  'paths.c', 'pictures.c', 'process.c', 'progress.c', 'solve.c', 'solver_flags.c', 'suggest.c',
  'summary.c', 'svg.c', 'system.c', 'vectors.c', 'wording.c',
  include_directories: private_include, dependencies: library_deps)

# Linked statically, so that it runs wherever it is installed.
nestchol_command = executable('nestchol',
  'compare.c', 'convert.c', 'engine.c', 'generate.c', 'info.c', 'main.c', 'placement.c',
  'problems.c',
  objects: solve_command.extract_all_objects(recursive: false), dependencies: internal_dep,
  install: true, install_rpath: starpu_rpath)
install_man('nestchol.1')

if get_option('mpi')
  subdir('mpi')
endif
