kernel_sources += files(
  'approximate.cpp',
  'block_search.cpp',
  'cells.cpp',
  'dense_space.cpp',
  'kd_plant.cpp',
  'kd_search.cpp',
  'search.cpp',
  'selection.cpp',
  'shortlist.cpp',
  'space.cpp',
  'sparse_space.cpp',
  'termwise.cpp',
)
