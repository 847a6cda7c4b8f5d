kernel_sources += files(
  'betweenness.cpp',
  'blocks.cpp',
  'clique_search.cpp',
  'cliques.cpp',
  'closeness.cpp',
  'degeneracy.cpp',
  'graph.cpp',
  'passes.cpp',
  'teams.cpp',
)
