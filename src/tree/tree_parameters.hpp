#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/kind_traits.hpp"
#include "core/parameter_table.hpp"
#include "hingewood/tree_params.hpp"

namespace hingewood {
namespace domain {

/// A whole number is a count, and one with a decimal point a share.
struct Amounts {
  enum class Shares : std::uint8_t { below_one, up_to_one, unbounded };

  std::int64_t least_count = 1;
  Shares shares = Shares::up_to_one;
  /// What none stands for, if it is allowed. With `all`, the named rules are allowed too.
  std::optional<Amount::Rule> none = std::nullopt;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] ParamValue show(const Amount& member) const;
  [[nodiscard]] std::optional<Amount> read(const ParamValue& value) const;
};

}  // namespace domain

ParameterTable<TreeParams> parameter_table(const TreeParams& params);

/// See `unused_params`.
std::vector<UnusedParam> unused_parameters(const TreeParams& params, Task task);

KindTraits kind_traits(const TreeParams& params, Task task);

}  // namespace hingewood
