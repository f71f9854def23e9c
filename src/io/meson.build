io_sources = files(
  'assemble.c', 'columns.c', 'contents.c', 'decompress.c', 'fortran.c', 'harwell_boeing.c',
  'input.c', 'lines.c', 'matrix_market.c', 'matrix_market_write.c', 'number_parse.c',
  'number_print.c', 'numbering.c', 'output.c', 'part.c', 'petsc.c', 'petsc_write.c', 'powers.c',
  'precision.c', 'quote.c', 'read.c', 'table.c', 'words.c', 'write.c')
library_sources += io_sources
