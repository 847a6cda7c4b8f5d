project(
  'brisklearn',
  'cpp',
  'cython',
  version: '0.2.0',
  meson_version: '>= 1.11',
  default_options: ['buildtype=release', 'cpp_std=c++17', 'warning_level=2'],
)

# Each has a folder in src/kernels, and a .pyx and a .pyi in src/brisklearn/_native.
families = [
  'core', 'linalg',
  'descent', 'sgd', 'nets', 'svm', 'tree', 'ensemble', 'neighbors', 'tsne', 'cluster', 'decomposition', 'ica', 'graph', 'text',
]

py = import('python').find_installation(pure: false)

subdir('src/kernels')
subdir('src/brisklearn/_native')

install_subdir('src/brisklearn', install_dir: py.get_install_dir(), exclude_directories: ['_native', '__pycache__'])
