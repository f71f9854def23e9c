python = import('python').find_installation(pure: false)
python_path = meson.current_build_dir()
subdir('nestchol')
