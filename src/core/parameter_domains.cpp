#include "core/parameter_domains.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/parse_number.hpp"

namespace hingewood::domain {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_word(const ParamValue& value, std::string_view ours, std::string_view pythons) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr && (*text == ours || *text == pythons);
}

std::optional<double> as_number(const ParamValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* text = std::get_if<std::string>(&value)) return parse_number<double>(*text);
  return std::nullopt;
}

/// A label may itself hold commas and equals signs, as "<=50K" does, so an entry ends only at a
/// comma that follows "=number".
std::optional<LabelWeights> parse_label_weights(std::string_view text) {
  LabelWeights weights;
  std::size_t begin = 0;
  for (std::size_t end = 0; end <= text.size(); ++end) {
    if (end < text.size() && text[end] != ',') continue;
    const std::string_view entry = text.substr(begin, end - begin);
    const std::size_t sign = entry.rfind('=');
    if (sign == std::string_view::npos) continue;
    const auto weight = parse_number<double>(entry.substr(sign + 1));
    if (!weight) continue;
    if (!weights.emplace(entry.substr(0, sign), *weight).second) return std::nullopt;
    begin = end + 1;
  }
  if (begin <= text.size()) return std::nullopt;
  return weights;
}

}  // namespace

bool is_none(const ParamValue& value) {
  return std::holds_alternative<std::monostate>(value) || is_word(value, "none", "None");
}

std::optional<LabelWeights> numbers_by_name(const ParamValue& value) {
  if (const auto* numbers = std::get_if<LabelWeights>(&value)) return *numbers;
  const auto* text = std::get_if<std::string>(&value);
  return text == nullptr ? std::nullopt : parse_label_weights(*text);
}

std::string Real::describe() const {
  if (std::isinf(low)) return "a finite number";
  if (std::isfinite(high))
    return fmt::format("a number {} {} {} {}", low_allowed ? "from" : "above", low,
                       low_allowed ? "to" : "and up to", high);
  return low_allowed ? fmt::format("a finite number of {} or more", low)
                     : fmt::format("a finite number above {}", low);
}

std::optional<double> Real::read(const ParamValue& value) const {
  const auto number = as_number(value);
  if (!number || !std::isfinite(*number) || *number > high) return std::nullopt;
  return *number > low || (low_allowed && *number == low) ? number : std::nullopt;
}

std::string Whole::describe() const {
  return high == Whole{}.high ? fmt::format("a whole number of {} or more", low)
                              : fmt::format("a whole number from {} to {}", low, high);
}

std::optional<std::int64_t> Whole::read(const ParamValue& value) const {
  std::optional<std::int64_t> whole;
  if (const auto* given = std::get_if<std::int64_t>(&value)) whole = *given;
  if (const auto* text = std::get_if<std::string>(&value))
    whole = parse_number<std::int64_t>(*text);
  return whole && *whole >= low && *whole <= high ? whole : std::nullopt;
}

ParamValue Limit::show(double member) { return member == infinity ? ParamValue() : member; }

std::optional<double> Limit::read(const ParamValue& value) {
  return is_none(value) ? infinity : Positive::read(value);
}

std::optional<double> Positive::read(const ParamValue& value) {
  const auto number = as_number(value);
  return number && *number > 0 ? number : std::nullopt;
}

std::optional<std::optional<double>> OptionalShare::read(const ParamValue& value) {
  const auto number = Positive::read(value);
  if (!is_none(value) && (!number || *number > 1)) return std::nullopt;
  return std::make_optional(number);
}

std::optional<bool> Switch::read(const ParamValue& value) {
  if (const auto* given = std::get_if<bool>(&value)) return *given;
  if (is_word(value, "true", "True")) return true;
  if (is_word(value, "false", "False")) return false;
  return std::nullopt;
}

ParamValue ClassWeights::show(const ClassWeight& member) {
  if (member.by_label.empty()) return member.balanced ? std::string("balanced") : ParamValue();
  if (member.balanced) return std::string("both balanced and by label");
  return member.by_label;
}

std::optional<ClassWeight> ClassWeights::read(const ParamValue& value) {
  if (is_none(value)) return ClassWeight{};
  if (value == ParamValue(std::string("balanced"))) return ClassWeight{.balanced = true};
  std::optional<LabelWeights> weights = numbers_by_name(value);
  if (!weights) return std::nullopt;
  for (const auto& entry : *weights) {
    if (!at_least(0).read(entry.second)) return std::nullopt;
  }
  return ClassWeight{.by_label = std::move(*weights)};
}

std::string alternatives(const std::vector<std::string_view>& names) {
  std::string text;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (index > 0) text += index + 1 == names.size() ? " or " : ", ";
    text += names[index];
  }
  return text;
}

}  // namespace hingewood::domain
