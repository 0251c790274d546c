#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "hingewood/table.hpp"

namespace hingewood {

/// Two rising lists that together hold every row once, except that a fold in time omits later rows.
struct Split {
  std::vector<std::size_t> training;
  std::vector<std::size_t> held_out;
};

/// Holds out about `fraction` of each class, but never its last row nor a row with no label.
/// A seed gives the same split on every platform. Throws unless 0 < `fraction` < 1, or if no row
/// would be held out. With `weights`, one for each row, it takes heavy and light rows alike.
Split stratified_holdout(const Column& target, double fraction, std::uint64_t seed,
                         std::span<const double> weights = {});

}  // namespace hingewood
