# A locale with a decimal comma. Without the sources for it, the one test that needs it skips.
comma_locale = []
if import('fs').exists('/usr/share/i18n/locales/de_DE')
  comma_locale = custom_target(output: 'de_DE.ISO-8859-1',
    command: ['localedef', '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'])
endif

foreach name : ['dialects', 'numbers', 'output', 'round_trips']
  test('io-' + name, executable(name, name + '.c', 'support.c', dependencies: [internal_dep, cmocka]),
    suite: 'io', depends: comma_locale, env: {'LOCPATH': meson.current_build_dir()})
endforeach

# These open thousands of files, and Meson's default would have malloc fill the windows of each.
foreach name : ['damage', 'precisions']
  test('io-' + name, executable(name, name + '.c', 'support.c', dependencies: [internal_dep, cmocka]),
    suite: 'io', timeout: 300, env: {'MALLOC_PERTURB_': '0'})
endforeach

# The fuzzers are built by scripts/fuzz, which turns the sanitizers on.
# A small window puts its edges within reach.
if cc.get_id() == 'clang'
  fuzz_flags = ['-fsanitize=fuzzer-no-link', '-DNC_WINDOW_BYTES=512']
  fuzzed = static_library('fuzzed', io_sources,
    files('../../src/base/arena.c', '../../src/base/parallel.c', '../../src/base/status.c',
      '../../src/sparse/buckets.c', '../../src/sparse/import.c'),
    c_args: fuzz_flags, include_directories: private_include, dependencies: [archive, zlib],
    build_by_default: false)

  fuzzers = []
  foreach name, target : {
    'matrix-market': ['../fuzz/reader.c', ['-DNC_FUZZ_FORMAT=nc_matrix_market']],
    'harwell-boeing': ['../fuzz/reader.c', ['-DNC_FUZZ_FORMAT=nc_harwell_boeing']],
    'petsc': ['../fuzz/reader.c', ['-DNC_FUZZ_FORMAT=nc_petsc_binary']],
    'columns': ['../fuzz/reader.c', ['-DNC_FUZZ_FORMAT=nc_columns']],
    'archive': ['../fuzz/reader.c', []],
    'number': ['../fuzz/number.c', []],
  }
    fuzzers += executable('fuzz-' + name, target[0], c_args: fuzz_flags + target[1],
      link_args: '-fsanitize=fuzzer', link_with: fuzzed, include_directories: private_include,
      dependencies: [archive, zlib, libm], build_by_default: false)
  endforeach
  alias_target('fuzzers', fuzzers)
endif
