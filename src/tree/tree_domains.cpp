#include "tree/tree_domains.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace hingewood::domain {
namespace {

using Rule = Amount::Rule;

/// In the order of `Amount::Rule`, up to those that have a value.
Choice<Rule> named_rules() { return {{"auto", "none", "sqrt", "log2"}}; }

Choice<Criterion> criteria() {
  return {{"auto", "gini", "entropy", "squared_error", "absolute_error", "poisson"}};
}

}  // namespace

std::string Amounts::describe() const {
  const std::string_view bound = shares == Shares::below_one   ? " and below 1.0"
                                 : shares == Shares::up_to_one ? " and up to 1.0"
                                                               : "";
  return fmt::format("{}{}a count of {} or more, or a share above 0{}",
                     none == Rule::all ? "auto, sqrt, log2, " : "", none ? "none (all), " : "",
                     least_count, bound);
}

ParamValue Amounts::show(const Amount& member) const {
  if (member.rule == Rule::share) return member.value;
  if (member.rule == Rule::count) {
    if (std::abs(member.value) < 0x1p63) return static_cast<std::int64_t>(member.value);
    return member.value;
  }
  if (member.rule == Rule::all || member.rule == none) return {};
  return named_rules().show(member.rule);
}

std::optional<Amount> Amounts::read(const ParamValue& value) const {
  if (is_none(value)) return none ? std::make_optional<Amount>(*none) : std::nullopt;
  if (const auto rule = named_rules().read(value); rule && none == Rule::all) return Amount(*rule);
  if (const auto count = Whole{}.read(value)) {
    if (*count < least_count) return std::nullopt;
    Amount amount(Rule::count);
    amount.value = std::min(static_cast<double>(*count), 0x1p53);
    return amount;
  }
  const auto share = above(0).read(value);
  if (!share || (*share > 1 && shares != Shares::unbounded) ||
      (*share == 1 && shares == Shares::below_one)) {
    return std::nullopt;
  }
  return Amount(*share);
}

std::string Criteria::describe() {
  return "auto, gini, entropy (or log_loss), squared_error, absolute_error or poisson";
}

ParamValue Criteria::show(Criterion member) { return criteria().show(member); }

std::optional<Criterion> Criteria::read(const ParamValue& value) {
  if (value == ParamValue(std::string("log_loss"))) return Criterion::entropy;
  if (value == ParamValue(std::string("friedman_mse"))) return Criterion::squared_error;
  return criteria().read(value);
}

ParamValue Directions::show(const std::vector<std::int64_t>& member) {
  if (member.empty()) return {};
  std::string text;
  for (const std::int64_t direction : member) text += std::to_string(direction) + ',';
  text.pop_back();
  return text;
}

std::optional<std::vector<std::int64_t>> Directions::read(const ParamValue& value) {
  std::vector<std::int64_t> directions;
  if (is_none(value)) return directions;
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::nullopt;
  for (std::size_t begin = 0; begin <= text->size();) {
    const std::size_t end = std::min(text->find(',', begin), text->size());
    const auto direction = Whole{-1, 1}.read(text->substr(begin, end - begin));
    if (!direction) return std::nullopt;
    directions.push_back(*direction);
    begin = end + 1;
  }
  return directions;
}

std::optional<double> UpToHalf::read(const ParamValue& value) {
  const auto number = at_least(0).read(value);
  return number && *number <= 0.5 ? number : std::nullopt;
}

}  // namespace hingewood::domain
