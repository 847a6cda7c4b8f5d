// Newton's step s, which minimises the objective's quadratic model at w:
//
//     gradient . s  +  s H s / 2  +  l1 |w + s|_1.
//
// H is met only through passes over the data, so the step is found only as
// accurately as it is worth (Dembo, Eisenstat and Steihaug, 1982).
#pragma once

#include <array>
#include <optional>

#include "descent/coordinate_step.hpp"
#include "descent/forecast.hpp"
#include "descent/objective.hpp"
#include "descent/preconditioner.hpp"

namespace brisk::descent {

class StepFinder {
  public:
    StepFinder(Context& context, Objective& objective, const Preconditioner& preconditioner, Index most_passes);

    // Writes the step from the parameters last evaluated.
    Forecast find(ConstVector w, ConstVector gradient, const Forcing& forcing, Vector step);

  private:
    Forecast conjugate_gradients(ConstVector gradient, const Forcing& forcing, Vector step);
    Forecast proximal_gradients(ConstVector w, ConstVector gradient, const Forcing& forcing, Vector step);
    Vector scratch(int number);

    Context& context_;
    Objective& objective_;
    const Preconditioner& preconditioner_;
    Index most_passes_;
    std::array<Buffer<double>, 7> scratch_;
    std::optional<CoordinateStep> by_coordinates_;
};

}  // namespace brisk::descent
