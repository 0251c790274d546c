#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/common_params.hpp"

/// The values that a parameter may take. A domain says them in words (`describe`), turns a member
/// into a `ParamValue` (`show`), and turns one back (`read`), giving nothing if it is out of range.
namespace hingewood::domain {

/// Whether the value is none, or spells it.
bool is_none(const ParamValue& value);

/// Those that the value holds, or spells as "a=1,b=-2".
std::optional<LabelWeights> numbers_by_name(const ParamValue& value);

/// Finite numbers from `low` up to `high`.
struct Real {
  double low = -std::numeric_limits<double>::infinity();
  bool low_allowed = false;
  double high = std::numeric_limits<double>::infinity();

  [[nodiscard]] std::string describe() const;
  static ParamValue show(double member) { return member; }
  [[nodiscard]] std::optional<double> read(const ParamValue& value) const;
};

constexpr Real above(double low) { return {.low = low, .low_allowed = false}; }
constexpr Real at_least(double low) { return {.low = low, .low_allowed = true}; }

struct Whole {
  std::int64_t low = 0;
  std::int64_t high = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] std::string describe() const;
  static ParamValue show(std::int64_t member) { return member; }
  [[nodiscard]] std::optional<std::int64_t> read(const ParamValue& value) const;
};

/// A number above 0, or none, which the member holds as infinity.
struct Limit {
  static std::string describe() { return "a number above 0, or none"; }
  static ParamValue show(double member);
  static std::optional<double> read(const ParamValue& value);
};

/// A number above 0, which may be infinite.
struct Positive {
  static std::string describe() { return "a number above 0, or inf"; }
  static ParamValue show(double member) { return member; }
  static std::optional<double> read(const ParamValue& value);
};

/// A number above 0 and up to 1, or none.
struct OptionalShare {
  static std::string describe() { return "a number above 0 and up to 1, or none"; }
  static ParamValue show(std::optional<double> member) { return member ? *member : ParamValue(); }
  static std::optional<std::optional<double>> read(const ParamValue& value);
};

/// Another domain, or a word that stands for no value.
template <class Member, class Inner>
struct OrWord {
  Inner inner;
  std::string word;

  [[nodiscard]] std::string describe() const { return inner.describe() + ", or " + word; }

  [[nodiscard]] ParamValue show(const std::optional<Member>& member) const {
    if (member) return inner.show(*member);
    return word == "none" ? ParamValue() : word;
  }

  [[nodiscard]] std::optional<std::optional<Member>> read(const ParamValue& value) const {
    if (word == "none" ? is_none(value) : value == ParamValue(word)) {
      return std::make_optional(std::optional<Member>());
    }
    const std::optional<Member> member = inner.read(value);
    return member ? std::make_optional(member) : std::nullopt;
  }
};

/// Another domain of numbers, or "auto".
template <class Inner>
struct OrAuto {
  Inner inner;
  AutoNumber automatic;

  [[nodiscard]] std::string describe() const { return "auto, or " + inner.describe(); }

  static ParamValue show(AutoNumber member) {
    return member.is_given() ? ParamValue(double{member}) : std::string("auto");
  }

  [[nodiscard]] std::optional<AutoNumber> read(const ParamValue& value) const {
    if (value == show(automatic)) return automatic;
    return inner.read(value);
  }
};

struct Switch {
  static std::string describe() { return "true or false"; }
  static ParamValue show(bool member) { return member; }
  static std::optional<bool> read(const ParamValue& value);
};

struct ClassWeights {
  static std::string describe() { return "none, balanced, or label=weight,... (0 or more)"; }
  static ParamValue show(const ClassWeight& member);
  static std::optional<ClassWeight> read(const ParamValue& value);
};

/// "a, b or c".
std::string alternatives(const std::vector<std::string_view>& names);

/// The names of an enumeration's members, in their order.
template <class Enumeration>
struct Choice {
  std::vector<std::string_view> names;

  [[nodiscard]] std::string describe() const { return alternatives(names); }

  [[nodiscard]] ParamValue show(Enumeration member) const {
    const auto index = static_cast<std::size_t>(member);
    return index < names.size() ? std::string(names[index]) : std::to_string(index);
  }

  [[nodiscard]] std::optional<Enumeration> read(const ParamValue& value) const {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) return std::nullopt;
    const auto match = std::find(names.begin(), names.end(), *text);
    if (match == names.end()) return std::nullopt;
    return static_cast<Enumeration>(match - names.begin());
  }
};

inline Choice<Scaling> scalings() { return {{"auto", "standard", "range", "none"}}; }

}  // namespace hingewood::domain
