// The stages of `rank_columns`.
#pragma once

#include <cstdint>
#include <vector>

#include "tree/column_sorter.hpp"
#include "tree/ranks.hpp"

namespace brisk::tree {

// A column with few levels before it is packed: a code for each row, and the rank of each code.
struct CodedColumn {
    std::uint16_t* codes = nullptr;
    std::vector<std::uint16_t> rank_of_code;  // empty if the column has too many levels
};

// Codes the dense columns that have few distinct values, and sets their levels and values.
void rank_by_hashing(Context& context, const RankOptions& options, Ranks& ranks, Span<CodedColumn> coded);
// Ranks the other dense columns, or codes them if they are to be cut into bins.
void rank_by_sorting(Context& context, const RankOptions& options, Ranks& ranks, Span<CodedColumn> coded);
// Sets the `starts` and the `unranked` values of a sparse matrix. Stored zeros are left out.
void transpose(Context& context, const Matrix& x, SparseRanks& sparse);
void rank_sparse(Context& context, Ranks& ranks);

}  // namespace brisk::tree
