#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood {

struct ColumnDrift {
  std::string name;
  double psi = 0;      ///< The population stability index. It is 0 for equal shares in every bin.
  bool moved = false;  ///< `psi` is 0.1 or more, and more than chance gives on so many rows.
  /// The values whose share rose most, such as "above 60", with that share then and now.
  std::string values = {};
  double training_share = 0;
  double share = 0;
};

struct Drift {
  std::size_t rows = 0;
  std::vector<ColumnDrift> columns = {};  ///< Those that moved first, and then by falling `psi`.
};

/// Whether the model kept histograms of enough training rows.
bool has_drift(const Model& model);

/// Compares each of the model's columns with the histogram that it kept in training.
/// Throws `ParameterError` unless it `has_drift`, and `Error` as `Model::predict` does.
Drift drift(const Model& model, const Table& table, const Context& context = {});

}  // namespace hingewood
