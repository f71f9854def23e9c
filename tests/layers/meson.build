test('layers-check', find_program('/usr/bin/python3'), args: ['-B', files('test_layers.py'), '-v'],
  suite: 'layers')
