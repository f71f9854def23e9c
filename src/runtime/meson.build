library_sources += files('factor_graph.c', 'forest.c', 'life.c', 'solve_graph.c', 'team.c', 'trace.c')
