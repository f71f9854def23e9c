system_python = find_program('/usr/bin/python3')
foreach name, suite : {
  'files': 'cli', 'generate': 'cli', 'process': 'cli', 'solve': 'cli', 'formats': 'cli',
  'messages': 'cli', 'paths': 'cli', 'matrices': 'matrices',
}
  test('cli-' + name, system_python, args: ['-B', files('test_' + name + '.py'), '-v'],
    env: {'NESTCHOL': nestchol_command.full_path()}, depends: nestchol_command, suite: suite,
    timeout: suite == 'cli' ? 120 : 900, is_parallel: false)
endforeach
