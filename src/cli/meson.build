# Linked statically, so that it runs wherever it is installed.
nestchol_command = executable('nestchol',
  'arguments.c', 'command.c', 'compare.c', 'convert.c', 'draw_factor.c', 'draw_history.c',
  'draw_tree.c', 'generate.c', 'info.c', 'json.c', 'main.c', 'pictures.c', 'placement.c',
  'problems.c', 'process.c', 'progress.c', 'solve.c', 'solver_flags.c', 'suggest.c', 'summary.c',
  'svg.c', 'system.c',
  dependencies: internal_dep, install: true, install_rpath: starpu_rpath)
install_man('nestchol.1')
