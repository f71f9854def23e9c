# From the lowest layer up. The codelets stand between task/ and runtime/.
library_sources += files(
  'base/address_space.c', 'base/arena.c', 'base/blas.c', 'base/block.c', 'base/cgroup.c',
  'base/kernel_file.c', 'base/memory.c', 'base/parallel.c', 'base/singleton.c', 'base/status.c',
  'sparse/buckets.c', 'sparse/components.c', 'sparse/features.c', 'sparse/fields.c',
  'sparse/import.c', 'sparse/model.c', 'sparse/null_space.c', 'sparse/rows.c', 'sparse/sell.c',
  'sparse/survey.c',
  'tree/build.c', 'tree/cells.c', 'tree/cluster.c', 'tree/dissect.c', 'tree/order.c',
  'tree/refined.c', 'tree/scotch.c', 'tree/separator.c', 'tree/smooth.c', 'tree/summand.c',
  'tree/thin.c', 'tree/vertices.c',
  'factor/diagonal/rule.c', 'factor/drop/drop.c', 'factor/drop/rule.c',
  'factor/exact/multifrontal.c', 'factor/exact/rule.c', 'factor/exact/strips.c',
  'factor/exact/supernodes.c', 'factor/factor.c', 'factor/facts.c', 'factor/front.c',
  'factor/levels.c', 'factor/panels.c', 'factor/pivot.c', 'factor/sample/rule.c', 'factor/shape.c',
  'coarse/correction.c', 'coarse/space.c',
  'operator/magnitude.c', 'operator/operator.c', 'operator/residual.c', 'operator/sweeps.c',
  'operator/vectors.c',
  'krylov/cg.c', 'krylov/progress.c', 'krylov/verdict.c',
  'policy/costs.c', 'policy/ladder.c', 'policy/options.c', 'policy/plan.c',
  'task/codelet.c', 'task/data.c', 'task/log.c', 'task/queue.c', 'task/replica.c', 'task/swap_file.c',
  'runtime/affinity.c', 'runtime/analysis_graph.c', 'runtime/environment.c', 'runtime/executor.c',
  'runtime/factor_graph.c', 'runtime/folder.c', 'runtime/fork.c', 'runtime/idle.c',
  'runtime/life.c', 'runtime/memory_nodes.c', 'runtime/placement.c', 'runtime/ranks.c',
  'runtime/solve_graph.c', 'runtime/start.c', 'runtime/trace.c', 'runtime/tree_data.c',
  'solver/advice.c', 'solver/analysis.c', 'solver/factorization.c', 'solver/matrix.c',
  'solver/operations.c', 'solver/pattern.c', 'solver/planning.c', 'solver/quality.c',
  'solver/refine.c', 'solver/rounds.c',
  'solver/singular.c', 'solver/system.c', 'solver/soft_modes.c', 'solver/solve.c', 'solver/spread.c',
  'api/call.c', 'api/describe.c', 'api/files.c', 'api/hints.c', 'api/part.c', 'api/pattern.c',
  'api/phases.c', 'api/report.c', 'api/solver.c',
)

# The vector kernels, once for each instruction set that base/isa.h names. Their sums may be
# reordered, which the compiler does the same way in every run. Those in extended precision may not.
kernel_sources = files('factor/sample/sample.c', 'operator/kernels.c')
kernel_flags = ['-ffp-contract=fast', '-fassociative-math', '-fno-signed-zeros',
  '-fno-trapping-math']
kernel_sets = {
  'kernels': [kernel_sources, kernel_flags],
  'doubles': [files('factor/dense.c'), ['-ffp-contract=fast', '-fno-math-errno']],
  'floats': [files('factor/dense.c'), ['-ffp-contract=fast', '-fno-math-errno', '-DNC_IN_FLOATS']],
  'precise': [files('operator/precise_product.c'), ['-ffp-contract=off']],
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
      dependencies: openblas.partial_dependency(compile_args: true, includes: true),
      gnu_symbol_visibility: 'hidden', pic: true)
  endforeach
endforeach
