library_sources += files('factor_graph.c', 'forest.c', 'life.c', 'links.c', 'solve_graph.c', 'team.c', 'trace.c')
library_sources += files('affinity.c', 'environment.c', 'folder.c', 'fork.c', 'placement.c', 'start.c')
library_sources += files('../api/pattern.c')
