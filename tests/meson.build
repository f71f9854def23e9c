cmocka = dependency('cmocka', include_type: 'system')

subdir('core')
subdir('io')
subdir('cli')
subdir('runtime')

pytest_python = import('python').find_installation()
pytest_arguments = ['-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider']
if get_option('python')
  subdir('python')
endif
if get_option('petsc')
  subdir('petsc')
endif
if get_option('install_tests')
  subdir('install')
endif
if get_option('mpi')
  subdir('mpi')
endif
