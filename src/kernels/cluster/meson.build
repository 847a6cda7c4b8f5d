kernel_sources += files(
  'along_edges.cpp',
  'chain.cpp',
  'closest_pair.cpp',
  'lazy_rows.cpp',
  'linkage.cpp',
  'points.cpp',
  'spanning_tree.cpp',
  'ward.cpp',
)
