#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/parameter_domains.hpp"
#include "hingewood/tree_params.hpp"

/// The domains, in the sense of core/parameter_domains.hpp, that only trees and forests need.
namespace hingewood::domain {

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

/// Also takes scikit-learn's other names, log_loss and friedman_mse.
struct Criteria {
  static std::string describe();
  static ParamValue show(Criterion member);
  static std::optional<Criterion> read(const ParamValue& value);
};

/// A list as a flag spells it: "1,0,-1".
struct Directions {
  static std::string describe() { return "none, or -1, 0 or 1 for each column, with commas"; }
  static ParamValue show(const std::vector<std::int64_t>& member);
  static std::optional<std::vector<std::int64_t>> read(const ParamValue& value);
};

struct UpToHalf {
  static std::string describe() { return "a number from 0 to 0.5"; }
  static ParamValue show(double member) { return member; }
  static std::optional<double> read(const ParamValue& value);
};

}  // namespace hingewood::domain
