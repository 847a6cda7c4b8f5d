kernel_sources += files(
  'forest.cpp',
  'gradient_boosting.cpp',
  'losses.cpp',
  'pack.cpp',
  'paths.cpp',
  'predict.cpp',
  'route.cpp',
  'sampling.cpp',
  'sift.cpp',
  'sweep.cpp',
  'walk.cpp',
  'weak_learner.cpp',
)
