kernel_sources += files('gram_product.cpp')
