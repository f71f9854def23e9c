library_sources += files(
  'allocate.c', 'assemble.c', 'assemble_strip.c', 'backward.c', 'coarse.c', 'coarse_basis.c',
  'coarse_factor.c', 'expect.c', 'factor.c', 'factor_strip.c', 'forward.c', 'loop.c',
  'measure.c', 'move.c', 'residual.c', 'summand.c', 'symbolic.c', 'update.c', 'update_strip.c',
)
