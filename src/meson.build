library_sources += files(
  'api/analyse.c', 'api/choice.c', 'api/describe.c', 'api/factor.c', 'api/hints.c', 'api/lanes.c',
  'api/options.c', 'api/plan.c', 'api/refine.c', 'api/report.c', 'api/rounds.c',
  'api/soft_modes.c', 'api/solve.c', 'api/solver.c',
  'base/arena.c', 'base/cgroup.c', 'base/kernel_file.c', 'base/memory.c',
  'base/address_space.c', 'base/blas.c', 'base/parallel.c', 'base/singleton.c', 'base/status.c',
  'factor/assemble.c', 'factor/dense.c', 'factor/drop.c', 'factor/exact.c', 'factor/factor.c',
  'factor/levels.c', 'factor/supernodes.c',
  'solve/cg.c', 'solve/coarse.c', 'solve/coarse_space.c', 'solve/parcel.c', 'solve/residual.c',
  'solve/steps.c', 'solve/verdict.c',
  'sparse/components.c', 'sparse/import.c', 'sparse/model.c', 'sparse/null_space.c',
  'sparse/rows.c', 'sparse/slices.c',
  'sparse/survey.c',
  'tree/add_summands.c', 'tree/cells.c', 'tree/cluster.c', 'tree/smooth.c', 'tree/dissect.c', 'tree/order.c', 'tree/scotch.c', 'tree/summand.c',
  'tree/tree.c',
)
subdir('runtime')

# The vector kernels, once for each instruction set that base/isa.h names. Their sums may be
# reordered, which the compiler does the same way in every run. Those in extended precision may not.
kernel_sources = files('factor/sample.c', 'solve/kernels.c')
kernel_flags = ['-ffp-contract=fast', '-fassociative-math', '-fno-signed-zeros',
  '-fno-trapping-math']
kernel_sets = {
  'kernels': [kernel_sources, kernel_flags],
  'precise': [files('solve/precise_product.c'), ['-ffp-contract=off']],
}
instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512vl', '-mavx512dq', '-mavx512bw', '-mfma',
      '-mprefer-vector-width=512'],
  }
endif
foreach name, flags : instruction_sets
  foreach kind, set : kernel_sets
    library_parts += static_library(kind + '-' + name, set[0],
      c_args: set[1] + flags + ['-DNC_ISA=' + name], include_directories: private_include,
      gnu_symbol_visibility: 'hidden', pic: true)
  endforeach
endforeach
