// Slicing a user's matrix by columns, which only a dense one allows.
#pragma once

#include "core/matrix.hpp"

namespace brisk::nets {

inline Matrix columns_of(const Matrix& dense, Range cols) {
    return dense.visit_dense([cols](auto form) { return Matrix(form.col_slice(cols)); });
}

}  // namespace brisk::nets
