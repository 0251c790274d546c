#include "model/blend/blend_parameters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <sstream>

#include "core/fail.hpp"
#include "core/parameter_domains.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

constexpr auto set_by_blend =
    std::to_array<std::string_view>({"class_weight", "random_state", "conformal", "probability",
                                     "quantiles", "oob_score", "oob_importances"});

MemberParams parse_member(const std::string& text) {
  std::istringstream words(text);
  MemberParams member;
  std::string word;
  words >> word;
  if (const auto weight = domain::above(0).read(word)) {
    member.weight = *weight;
    words >> word;
  }
  if (word == "blend") fail<ParameterError>("a blend's member cannot be a blend; list its members");
  member.params = default_params(word);
  while (words >> word) {
    const std::size_t mark = word.find('=');
    const std::string name = word.substr(0, mark);
    if (mark == std::string::npos || std::ranges::count(set_by_blend, name) > 0) {
      fail<ParameterError>("a blend's member cannot have {}; give its own parameters, as in C=10",
                           text::quote(word));
    }
    set_param(member.params, name, word.substr(mark + 1));
  }
  return member;
}

struct Members {
  static std::string describe() { return "models with semicolons, as in 3 svm C=10; 1 forest"; }
  static ParamValue show(const std::string& member) { return member; }
  static std::optional<std::string> read(const ParamValue& value) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr || parse_members(*text).empty()) return std::nullopt;
    return *text;
  }
};

}  // namespace

std::vector<MemberParams> parse_members(std::string_view text) {
  std::istringstream parts{std::string(text)};
  std::vector<MemberParams> members;
  double total = 0;
  for (std::string part; std::getline(parts, part, ';');)
    total += members.emplace_back(parse_member(part)).weight;
  if (!std::isfinite(total))
    fail<ParameterError>("the members' weights overflow; give smaller ones");
  for (MemberParams& member : members) member.weight /= total;
  return members;
}

std::string members_text(std::span<const MemberParams> members) {
  std::string text;
  for (const auto& [weight, params] : members) {
    text += fmt::format("{}{:g} {}", text.empty() ? "" : "; ", weight, model_name(params));
    const Params defaults = default_params(model_name(params));
    for (const ParamInfo& line : describe_params(params)) {
      if (line.value == get_param(defaults, line.name) ||
          std::ranges::count(set_by_blend, line.name) > 0)
        continue;
      text += fmt::format(" {}={}", line.name, to_text(line.value));
      if (line.value == ParamValue(1.0)) text += ".0";  // Or a share would become a count.
    }
  }
  return text;
}

}  // namespace hingewood::model

namespace hingewood {

ParameterTable<BlendParams> parameter_table(const BlendParams& /*params*/) {
  using Blend = BlendParams;
  static const std::vector<Parameter<Blend>> parameters = {
      {"members", &Blend::members, model::Members{},
       "The models of the mean, each with any weight before it and parameters after it"},
      {"class_weight", &Blend::class_weight, domain::ClassWeights{}, "That of each member"},
      {"random_state", &Blend::random_state, domain::Whole{}, "Seeds the members"},
      {"conformal", &Blend::conformal, domain::Switch{}, conformal_help},
  };
  return {"blend", parameters};
}

std::vector<UnusedParam> unused_parameters(const BlendParams& /*params*/, Task task) {
  UnusedList unused;
  unused.add(task == Task::regress, {"class_weight"}, "regression");
  return unused.parameters;
}

KindTraits kind_traits(const BlendParams& /*params*/, Task /*task*/) {
  return {.search_axes = {},
          .complexity = {},
          .to_simpler = "choose simpler members",
          .to_richer = "choose richer members",
          .encodes = true};
}

}  // namespace hingewood
