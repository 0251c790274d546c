#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hingewood/model.hpp"

namespace hingewood {

enum class ExportFormat : std::uint8_t { json, dot, sql, c, libsvm };

/// Takes the enumerator's name. Throws `ParameterError` for any other text.
ExportFormat parse_export_format(std::string_view name);

struct ExportOptions {
  /// For `c`: what the header's identifiers start with. By default "model".
  std::optional<std::string> name = std::nullopt;
  /// Export this tree of a forest alone, counted from 0.
  std::optional<std::size_t> tree = std::nullopt;
  bool proba = false;  ///< For `sql`: each class's probability, in place of the label.
};

/// The model as the text of a file that runs without Hingewood; docs/export.md describes each.
/// Throws `ParameterError` if the format cannot hold the model, and warns of what it leaves out.
std::string export_model(const Model& model, ExportFormat format, const ExportOptions& options = {},
                         const Context& context = {});

}  // namespace hingewood
