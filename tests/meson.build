cmocka = dependency('cmocka', include_type: 'system')

subdir('core')
subdir('io')
subdir('cli')
subdir('runtime')
