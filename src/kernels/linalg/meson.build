kernel_sources += files(
  'affine.cpp',
  'cholesky.cpp',
  'gram.cpp',
  'moments.cpp',
  'product.cpp',
  'row_major_copy.cpp',
  'softmax.cpp',
  'sparse_gram.cpp',
  'sparse_product.cpp',
  'take_columns.cpp',
  'transpose.cpp',
  'vector_product.cpp',
)
