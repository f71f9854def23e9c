# Compiled modules differ between compilers, so what is installed is the source.
install_headers('nestchol.f90')

if get_option('fortran')
  add_languages('fortran', native: false)
  nestchol_fortran_dep = declare_dependency(dependencies: nestchol_dep,
    link_with: static_library('nestchol-fortran', 'nestchol.f90',
      override_options: 'fortran_std=f2018'))
endif
