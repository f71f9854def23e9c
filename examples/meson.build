# Each example checks its own answer, and so is a test.
examples = {
  'first.c': [nestchol_dep, libm],
  'heat.c': [nestchol_dep, libm],
  'policy.c': [nestchol_dep, libm, starpu],
}
if get_option('fortran')
  examples += {'rod.f90': [nestchol_fortran_dep]}
endif

foreach source, needs : examples
  name = source.split('.')[0]
  test(name, executable(name, source, dependencies: needs), suite: 'examples')
endforeach
