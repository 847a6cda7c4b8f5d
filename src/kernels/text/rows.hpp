// The counts of each document, kept until the columns are known.
#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "core/parallel.hpp"

namespace brisk::text {

using Column = std::int32_t;

struct Entry {
    std::int32_t number;  // of a term, or of a column
    std::int32_t count;
};

// A document's entries, with distinct numbers, in no order.
struct Row {
    Span<Entry> entries;
    std::int32_t length;  // how many terms it had, numbered or not
    std::int32_t worker;  // who numbered them
};

// Hands out memory that never moves, from slabs that grow with use.
class alignas(cache_line) Arena {
  public:
    Span<Entry> take(Index count) {
        if (slabs_.empty() || used_ + count > slabs_.back().size()) {
            const Index usual = slabs_.empty() ? first_slab : std::min(growth * slabs_.back().size(), largest_slab);
            slabs_.emplace_back(std::max(count, usual));
            used_ = 0;
        }
        return {slabs_.back().data() + std::exchange(used_, used_ + count), count};
    }

  private:
    // One short document needs little. A corpus soon reaches 32 MB, which gets huge pages and which
    // allocators give back to the system afterwards.
    static constexpr Index first_slab = 1 << 10;
    static constexpr Index growth = 16;
    static constexpr Index largest_slab = 1 << 22;

    std::vector<Buffer<Entry>> slabs_;
    Index used_ = 0;
};

struct Rows {
    explicit Rows(int workers) : arenas(workers) {}

    // Ranges of rows that are each worth a task, at a few nanoseconds an entry.
    Chunks chunks() const {
        double entries = 0;
        for (const Row& row : rows) entries += static_cast<double>(row.entries.size());
        const auto count = static_cast<Index>(rows.size());
        return {count, grain_for(2 * entries / static_cast<double>(count + 1))};
    }

    std::vector<Row> rows;
    std::vector<Arena> arenas;  // one for each worker
};

}  // namespace brisk::text
