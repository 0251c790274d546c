#include "hingewood/params.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/parameter_domains.hpp"
#include "data/spelling.hpp"
#include "forest/forest_parameters.hpp"
#include "linear/linear_parameters.hpp"
#include "model/blend/blend_parameters.hpp"
#include "model/traits.hpp"
#include "svm/svm_parameters.hpp"
#include "text/messages.hpp"
#include "tree/tree_parameters.hpp"

namespace hingewood::model {
namespace {

template <class... Kinds>
std::vector<Params> defaults_of_each(const std::variant<Kinds...>& /*kinds*/) {
  return {Kinds{}...};
}

template <class Owner>
void assign(const Parameter<Owner>& parameter, Owner& owner, const ParamValue& value) {
  if (!parameter.set(owner, value)) {
    fail<ParameterError>("{} is {}; it must be {}", parameter.name, text::quote(to_text(value)),
                         parameter.allowed);
  }
}

struct Speller {
  std::string operator()(std::monostate /*none*/) const { return "none"; }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return data::spell(value); }
  std::string operator()(const std::string& value) const { return value; }
  std::string operator()(const LabelWeights& weights) const {
    std::string text;
    for (const auto& [label, weight] : weights) {
      text += fmt::format("{}{}={}", text.empty() ? "" : ",", label, weight);
    }
    return text;
  }
};

}  // namespace

KindTraits traits_of(const Params& params, Task task) {
  return std::visit([task](const auto& owner) { return kind_traits(owner, task); }, params);
}

}  // namespace hingewood::model

namespace hingewood {

using namespace model;

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  for (const Params& params : defaults_of_each(Params())) names.emplace_back(model_name(params));
  return names;
}

std::string_view model_name(const Params& params) {
  return std::visit([](const auto& owner) { return parameter_table(owner).model; }, params);
}

Params default_params(std::string_view model) {
  for (const Params& params : defaults_of_each(Params())) {
    if (model_name(params) == model) return params;
  }
  fail<ParameterError>("the model {} is not available; choose from {}", text::quote(model),
                       text::quote_list(model_names()));
}

std::vector<ParamInfo> describe_params(const Params& params) {
  std::vector<ParamInfo> lines;
  std::visit(
      [&]<class Owner>(const Owner& owner) {
        const Owner defaults;
        Owner usual;
        if constexpr (requires { usual.C; }) {
          usual.C = double{usual.C};
          usual.epsilon = double{usual.epsilon};
        }
        for (const auto& parameter : parameter_table(owner).parameters) {
          const ParamValue value = parameter.get(owner);
          lines.push_back({std::string(parameter.name), std::string(parameter.help),
                           parameter.allowed, value,
                           value == parameter.get(defaults) || value == parameter.get(usual)});
        }
      },
      params);
  return lines;
}

void set_param(Params& params, std::string_view name, const ParamValue& value) {
  std::visit(
      [&](auto& owner) {
        const auto table = parameter_table(owner);
        std::vector<std::string_view> names;
        for (const auto& parameter : table.parameters) {
          if (parameter.name == name) {
            assign(parameter, owner, value);
            return;
          }
          names.push_back(parameter.name);
        }
        fail<ParameterError>("the {} model has no parameter {}; it takes {}", table.model,
                             text::quote(name), domain::alternatives(names));
      },
      params);
}

void validate(const Params& params) {
  std::visit(
      [](auto copy) {
        for (const auto& parameter : parameter_table(copy).parameters) {
          assign(parameter, copy, parameter.get(copy));
        }
      },
      params);
}

std::vector<UnusedParam> unused_params(const Params& params, Task task) {
  return std::visit([task](const auto& owner) { return unused_parameters(owner, task); }, params);
}

ParamValue get_param(const Params& params, std::string_view name) {
  const std::vector<ParamInfo> lines = describe_params(params);
  const auto line = std::ranges::find(lines, name, &ParamInfo::name);
  return line == lines.end() ? ParamValue() : line->value;
}

std::string to_text(const ParamValue& value) { return std::visit(Speller(), value); }

}  // namespace hingewood
