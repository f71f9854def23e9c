# The extension holds its own copy of the library, so a wheel needs no installed libnestchol. It
# exports only the symbol through which the copies in a process find each other.
python_package = [python.extension_module('_core', '../core.c', '../interrupt.c',
  '../../src/base/singleton.c', link_with: internal, include_directories: private_include,
  dependencies: python.dependency(include_type: 'system'),
  link_args: '-Wl,--exclude-libs,ALL', subdir: 'nestchol', install: true)]

python_sources = files('__init__.py', '_arrays.py', '_core.pyi', '_errors.py', '_factor.py',
  '_options.py', '_report.py', 'py.typed')
python.install_sources(python_sources, subdir: 'nestchol')

# With these copies the package can be imported from the build folder.
foreach source : python_sources
  python_package += import('fs').copyfile(source)
endforeach
