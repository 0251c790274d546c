#pragma once

#include "model/learner.hpp"

namespace hingewood {

/// The training rows as an SVM takes them, and how to treat later rows alike.
struct SvmRows {
  Preparation preparation;
  Matrix rows;
};

/// Imputes, scales and encodes. Warns if scaling is off and the columns need it.
SvmRows scaled_rows(const Lesson& lesson, Scaling scale, bool impute, const Context& context);

/// Only checks that the cells are finite.
SvmRows unchanged_rows(const Lesson& lesson, const Context& context);

}  // namespace hingewood
