#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "explain/cells.hpp"
#include "hingewood/counterfactual.hpp"

namespace hingewood::explaining {

/// The values that one column may take.
struct Domain {
  bool is_fixed = false;
  bool is_numeric = true;
  std::vector<double> categories = {};  ///< Their codes, from the commonest.
  bool is_whole = false;
  double low = 0;
  double high = 0;
  double step = 1;  ///< A new number is a multiple of it.
  double unit = 1;  ///< The change that counts as much as a new category.

  [[nodiscard]] double multiple(double count) const;

  /// The count of the least multiple above the value, and of the greatest up to it.
  [[nodiscard]] double count_above(double value) const { return count_up_to(value) + 1; }
  [[nodiscard]] double count_up_to(double value) const;
};

/// New values for some columns, as in `Cells`, by rising column.
using Edits = std::vector<std::pair<std::size_t, double>>;

/// What a model makes of a changed row.
struct Outcome {
  std::int32_t label = 0;
  bool is_wanted = false;
  double lead = 0;  ///< Of the wanted labels' best score over the others'.
};

/// One row, the changes that are allowed, and the labels that are wanted.
struct WhatIf {
  /// The model and the context must outlive it.
  WhatIf(const Model& fitted, const Table& table, const CounterfactualOptions& options,
         const Context& given);

  [[nodiscard]] double cell(std::size_t column) const { return row.values[column]; }

  /// The count of columns, and then Gower's distance. A filled cell counts as a new category.
  [[nodiscard]] std::pair<std::size_t, double> size_of(const Edits& edits) const;

  /// Puts `edits` in `best` if they are smaller.
  void keep_least(std::optional<Edits>& best, Edits edits) const;

  [[nodiscard]] std::vector<Outcome> outcomes(std::span<const Edits> trials) const;

  const Model* model;
  Context context;  ///< Quiet.
  Cells row;
  std::vector<Domain> domains;
  std::int32_t label = 0;
  std::vector<bool> wanted;
};

struct Answer {
  std::optional<Edits> edits = std::nullopt;
  bool is_exact = false;
};

/// Tries every leaf of a single tree.
Answer least_change_of_tree(const WhatIf& question, const Tree& tree);

/// An integer programme. Not exact if the labels' regions are not polyhedra, or it gave up.
Answer least_change_of_linear(const WhatIf& question);

/// A beam search, for any model.
std::optional<Edits> search_for_change(const WhatIf& question);

}  // namespace hingewood::explaining
