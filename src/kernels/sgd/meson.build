kernel_sources += files('columns.cpp', 'narrowing.cpp', 'rows.cpp', 'train.cpp')
