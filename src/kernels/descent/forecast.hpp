// How closely Newton's step is to be found, and what came of it.
#pragma once

#include <functional>

namespace brisk::descent {

struct Forcing {
    // From an estimate of what the step will gain, to the share of that which may be left ungained.
    std::function<double(double gain)> share;

    double last_gain;        // an accurate step that gains less ends the fit
    double negligible_gain;  // a sweep of coordinate descent that gains less may end the step
    double slack;            // the share of the L1 penalty by which a slope may be off at the fit's end
};

struct Forecast {
    double gain;    // by the model
    bool accurate;  // whether the step is as near the model's minimum as was asked
};

}  // namespace brisk::descent
