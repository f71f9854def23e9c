cmocka = dependency('cmocka', include_type: 'system')

subdir('core')
subdir('io')
subdir('layers')
subdir('cli')
subdir('runtime')
subdir('differential')

pytest_python = import('python').find_installation()
pytest_arguments = ['-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider']
# This machine alone, over shared memory, with more ranks than cores if need be.
mpirun = find_program('mpirun', required: get_option('mpi') or get_option('petsc'))
mpi_environment = core_environment + {
  'OMPI_MCA_ess_singleton_isolated': '1',
  'OMPI_MCA_plm': 'isolated',
  'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_btl': 'self,vader',
  'OMPI_MCA_oob_tcp_if_include': 'lo',
  'OMPI_MCA_odls_base_sigkill_timeout': '0',
  'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe',
  'OMPI_ALLOW_RUN_AS_ROOT': '1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
}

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
