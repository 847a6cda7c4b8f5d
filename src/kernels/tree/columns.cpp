#include "tree/columns.hpp"

#include <numeric>

namespace brisk::tree {

ColumnChooser::Draw::Draw(ColumnChooser& chooser, std::uint64_t seed) : order_(chooser.order_), random_(seed) {
    if (!order_.empty()) return;
    order_.resize(chooser.problem_.ranks->x.cols());
    std::iota(order_.begin(), order_.end(), 0);
}

// A place past the drawn ones is out of order only if its own column was drawn.
ColumnChooser::Draw::~Draw() {
    for (std::int32_t k = 0; k < drawn_; ++k) {
        const std::int32_t place = order_[k] >= drawn_ ? order_[k] : k;
        order_[place] = place;
        order_[k] = k;
    }
}

std::int32_t ColumnChooser::Draw::next() {
    std::swap(order_[drawn_], order_[drawn_ + random_.below(static_cast<Index>(order_.size()) - drawn_)]);
    return order_[drawn_++];
}

ColumnChooser::StoredColumns::StoredColumns(ColumnChooser& chooser, const Node& node, Index columns)
    : x_(chooser.problem_.ranks->x), sample_(node.sample) {
    // Looking at a column misses the cache, and so costs about as much as marking this many values.
    constexpr Index values_a_column = 16;
    if (!x_.is_sparse() || sample_.size * (x_.stored() / x_.rows() + 1) > values_a_column * columns) return;
    chooser.is_stored_.resize(x_.cols());
    flags_ = chooser.is_stored_.data();
    mark(1);
}

void ColumnChooser::StoredColumns::mark(std::uint8_t flag) {
    if (flags_ == nullptr) return;
    x_.visit_sparse([sample = sample_, flags = flags_, flag](auto x) {
        for (Index i = 0; i < sample.size; ++i) {
            const Range entries = x.entries(sample.rows[i]);
            for (Index k = entries.begin; k < entries.end; ++k) flags[x.columns[k]] = flag;
        }
    });
}

bool ColumnChooser::is_constant(const Node& node, Index column) const {
    const Matrix& matrix = problem_.ranks->x;
    if (matrix.is_sparse() || !problem_.ranks->are_spared()) return false;
    const Span<const Row> rows(node.sample.rows, node.sample.size);
    return matrix.visit_dense([=](auto x) {
        return std::all_of(rows.begin(), rows.end(), [&](Row row) { return x(row, column) == x(rows[0], column); });
    });
}

void ColumnChooser::choose(const Node* parent, Node& node) {
    const Ranks& ranks = *problem_.ranks;
    node.columns.clear();
    if (problem_.draws_columns()) {
        if (parent) {
            node.barren = parent->barren;
            for (const std::int32_t column : parent->columns) {
                const std::uint32_t number = column < 0 ? ~column : column;
                node.barren[number / 64] |= std::uint64_t{column < 0} << number % 64;
            }
        } else {
            node.barren.assign(ceil_div(ranks.x.cols(), 64), 0);
        }
        Draw draw(*this, node.seed);
        node.columns.resize(problem_.options.max_features);
        std::size_t count = 0;
        for (std::size_t k = 0; k < node.columns.size(); ++k) {
            node.columns[count] = draw.next();
            count += !is_barren(node, node.columns[count]);
        }
        node.columns.resize(count);
    } else if (parent) {
        node.columns.resize(parent->columns.size());
        std::size_t count = 0;
        for (const std::int32_t column : parent->columns) {
            node.columns[count] = column;
            count += column >= 0;
        }
        node.columns.resize(count);
    } else {
        for (std::int32_t j = 0; j < ranks.x.cols(); ++j) {
            if (ranks.are_spared() || ranks.columns[j].levels > 1) node.columns.push_back(j);
        }
    }
    if (!ranks.x.is_sparse()) return;
    const StoredColumns stored(*this, node, static_cast<Index>(node.columns.size()));
    const auto is_lacking = [&](std::int32_t column) { return stored.lacks(column); };
    node.columns.erase(std::remove_if(node.columns.begin(), node.columns.end(), is_lacking), node.columns.end());
}

}  // namespace brisk::tree
