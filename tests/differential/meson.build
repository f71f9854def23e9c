# Through the public header alone, so that the oracle shares nothing with the solver.
differential = executable('differential',
  'families.c', 'main.c', 'matrix.c', 'null_space.c', 'oracle.c', 'reference.c', 'scenario.c',
  'support.c', 'variations.c', 'vectors.c',
  dependencies: [nestchol_dep, cc.find_library('cholmod'), libm])

# CHOLMOD's threads only slow these sizes down. But under OMP_THREAD_LIMIT, an OpenBLAS that is built
# on OpenMP would wait for ever for its second thread.
differential_environment = core_environment + {'OMP_WAIT_POLICY': 'passive', 'OPENBLAS_NUM_THREADS': '1'}

foreach name, cases : {'small': ['--small', '0', '400'], 'large': ['49', '1']}
  test('differential-' + name, differential, args: cases, suite: 'differential', timeout: 300,
    is_parallel: false, env: differential_environment)
endforeach
