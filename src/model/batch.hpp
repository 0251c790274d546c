#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "data/prepare/prepare_rows.hpp"
#include "hingewood/context.hpp"

namespace hingewood::model {

/// Consecutive rows to predict. A learner reads `input` as it is, or takes the rows `prepared`.
struct Batch {
  const data::InputRows* input;
  const data::Preparation* preparation;
  bool has_missing;
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t rows() const { return end - begin; }
  [[nodiscard]] Matrix prepared(const Context& context) const {
    return data::prepare_rows(*input, *preparation, has_missing, begin, end, context);
  }
};

/// One batch's part of each list of `Predictions`. A list that is not wanted is empty.
struct Outputs {
  std::span<std::int32_t> classes;
  std::span<double> values;
  std::span<double> decisions;
  std::span<double> probabilities;
};

}  // namespace hingewood::model
