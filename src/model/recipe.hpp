#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/file/bytes.hpp"

namespace hingewood::model {

/// The choices of a training run that only a later run `like` it needs.
struct Recipe {
  std::vector<std::pair<std::string, std::string>> reading = {};  ///< As `Source::settings`.
  std::string group = {};
  std::string time = {};
  std::optional<double> min_recall = std::nullopt;
  std::optional<double> min_precision = std::nullopt;
  bool has_given_threshold = false;

  bool operator==(const Recipe&) const = default;
};

void write_recipe(ByteWriter& out, const Recipe& recipe);
Recipe read_recipe(ByteReader& in);

}  // namespace hingewood::model
