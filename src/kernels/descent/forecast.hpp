// How closely Newton's step is to be found, and what came of it.
#pragma once

#include <functional>

namespace brisk::descent {

struct Forcing {
    // From an estimate of what the step will gain, to the share of that which may be left ungained.
    std::function<double(double gain)> share;

    // A sweep of coordinate descent that gains less is the last, however little the step has gained.
    double negligible_gain;
};

struct Forecast {
    double gain;    // by the model
    bool accurate;  // whether the step is as near the model's minimum as was asked
};

}  // namespace brisk::descent
