#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hingewood::inline core {

/// Powers of two, as exponents: the ends of a search axis, and the coarse grid within them.
struct Exponents {
  int lowest = 0;
  int first = 0;
  int start = 0;
  int last = 0;
  int highest = 0;
};

/// What training and selection need to know of a kind of model with certain parameters. Each kind
/// overloads `kind_traits(const Owner&, Task)` beside its parameter table.
struct KindTraits {
  std::vector<std::string> search_axes;  ///< The parameters that a search without a grid moves.
  std::vector<double> complexity;        ///< Of two candidates, the simpler has the lesser list.
  std::string_view to_simpler;           ///< Advice against overfitting.
  std::string_view to_richer;            ///< Advice against underfitting.

  Exponents c_range = {};
  bool c_has_unit = false;  ///< A loss that is linear in the error needs a C in the target's unit.
  Exponents gamma_range = {};
  /// Its C, if the optimum does not depend on the warm start from a fit with another.
  std::optional<double> path_position = std::nullopt;
  bool shares_kernel = false;  ///< Whether fits on the same rows can share kernel values.

  bool has_columns = true;  ///< A precomputed kernel has none.
  bool encodes = false;     ///< Whether each category becomes a column.
  bool has_probabilities = true;
  bool has_out_of_bag_scores = false;
  bool interpolates = false;    ///< Whether it fits its training rows exactly, by design.
  bool has_few_scores = false;  ///< If so, a threshold from another fit would not suit it.
  std::size_t fewest_classes = 2;
  bool takes_several_targets = false;
};

}  // namespace hingewood::inline core
