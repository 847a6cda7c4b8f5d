// The nearest-neighbour chain on a matrix of distances.
#include <cmath>

#include "cluster/merges.hpp"
#include "cluster/table.hpp"
#include "core/errors.hpp"

namespace brisk::cluster {
namespace {

template <class Update>
std::vector<Merge> follow_chain(Context& context, LazyRows& distances, Update update) {
    Table<Update> table(distances, update);
    std::vector<Merge> merges;
    std::vector<Index> chain;  // each is the nearest of the one before
    std::vector<bool> in_chain(distances.size());
    const auto extend = [&](Index cluster) {
        chain.push_back(cluster);
        in_chain[cluster] = true;
    };
    for (Index first = 0; static_cast<Index>(merges.size()) < distances.size() - 1;) {
        context.check_interrupt();
        while (table.is_gone(first)) ++first;
        if (chain.empty()) extend(first);
        const Index tip = chain.back();
        Nearest previous;
        if (chain.size() > 1) previous = {chain.end()[-2], table.row(tip)[chain.end()[-2]]};
        const Index next = table.nearest(tip, previous).index;
        require(next >= 0, "Input X holds values so large that the distances between clusters are infinite.");
        // A link further back than `previous` can be nearer only by rounding.
        if (!in_chain[next]) {
            extend(next);
            continue;
        }
        const Index a = std::min(tip, previous.index), b = std::max(tip, previous.index);
        chain.resize(chain.size() - 2);
        in_chain[a] = in_chain[b] = false;
        table.join(a, b, previous.distance);
        merges.push_back({a, b, previous.distance});
        ++context.progress.done;
    }
    return merges;
}

}  // namespace

std::vector<Merge> merge_along_chain(Context& context, LazyRows distances, Method method) {
    using std::max, std::min, std::sqrt;
    const auto follow = [&](auto update) { return follow_chain(context, distances, update); };
    switch (method) {
        case Method::single:
            return follow([](const Step&, auto a, auto b, auto) { return min(a, b); });
        case Method::complete:
            return follow([](const Step&, auto a, auto b, auto) { return max(a, b); });
        case Method::average:
            return follow([](const Step& step, auto a, auto b, auto) { return step.share_a * a + step.share_b * b; });
        case Method::weighted:
            return follow([](const Step&, auto a, auto b, auto) { return 0.5 * a + 0.5 * b; });
        default:  // Ward's
            break;
    }
    return follow([](const Step& step, auto a, auto b, auto size) {
        const auto squares = (size + step.share_a * step.size) * a * a + (size + step.share_b * step.size) * b * b;
        return sqrt((squares - size * step.height * step.height) / (size + step.size));
    });
}

}  // namespace brisk::cluster
