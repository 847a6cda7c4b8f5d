// Ways to find the merges of a hierarchy, none of which finds them in order of height.
//
// The first two rest on reducibility: a union is never nearer to a third cluster than the nearer of
// its parts was. So two clusters that are each other's nearest stay so, and may be joined at once.
#pragma once

#include <vector>

#include "cluster/lazy_rows.hpp"
#include "cluster/linkage.hpp"
#include "cluster/points.hpp"
#include "cluster/triangle.hpp"

namespace brisk::cluster {

// Joins the cluster that holds row `a` to the one that holds row `b`.
struct Merge {
    Index a, b;
    double height;
};

// Any reducible method, in O(n^2) memory.
std::vector<Merge> merge_along_chain(Context& context, LazyRows distances, Method method);

// Ward's method and single linkage, with no more memory than the points take.
std::vector<Merge> merge_centroids(Context& context, Points points);
std::vector<Merge> spanning_tree(Context& context, Points points, Metric metric);
std::vector<Merge> spanning_tree(Context& context, const Triangle& distances);

// Centroid and median linkage, in O(n^2) memory. The merges come in the order made.
std::vector<Merge> merge_closest_pairs(Context& context, LazyRows distances, Method method);

// Greedy merges along the edges of a connected graph, each of which is given as a merge of two rows.
// Ward's method ignores their heights and needs `points`; the others need no points. Not for single linkage.
std::vector<Merge> merge_along_edges(Context& context, Index rows, const std::vector<Merge>& edges, Method method,
                                     const Points* points);

}  // namespace brisk::cluster
