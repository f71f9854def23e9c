library_sources += files('base/arena.c', 'base/parallel.c', 'base/status.c', 'sparse/import.c', 'sparse/survey.c')
