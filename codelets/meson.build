library_sources += files(
  'assemble.c', 'assemble_strip.c', 'backward.c', 'close_front.c', 'coarse.c', 'decide.c', 'expect.c', 'export.c', 'import.c',
 'factor.c',
  'factor_strip.c', 'forward.c', 'load.c', 'open_front.c', 'pass.c', 'product.c', 'residual.c', 'step.c',
  'store.c', 'task.c', 'update_strip.c',
)
