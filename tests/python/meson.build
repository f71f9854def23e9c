foreach name : ['solve', 'control', 'copies']
  test('python-' + name, pytest_python,
    args: [pytest_arguments, files('test_@0@.py'.format(name))],
    env: {'PYTHONPATH': python_path}, depends: python_package, suite: 'python', timeout: 120)
endforeach
