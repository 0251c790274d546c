#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hingewood/common_params.hpp"
#include "hingewood/task.hpp"

namespace hingewood::inline core {

/// The one declaration of a parameter, from which validation, flags, the model file and the
/// reference all follow. The domain is one of those in parameter_domains.hpp, or made like them.
template <class Owner>
struct Parameter {
  template <class Member, class Domain>
  Parameter(std::string_view its_name, Member Owner::* member, const Domain& domain,
            std::string_view its_help)
      : name(its_name),
        help(its_help),
        allowed(domain.describe()),
        get([=](const Owner& owner) { return domain.show(owner.*member); }),
        set([=](Owner& owner, const ParamValue& value) {
          auto accepted = domain.read(value);
          if (accepted) owner.*member = static_cast<Member>(std::move(*accepted));
          return accepted.has_value();
        }) {}

  /// The parameter of a `part` of the owner.
  template <class Part>
  Parameter(const Parameter<Part>& inner, Part Owner::* part)
      : name(inner.name),
        help(inner.help),
        allowed(inner.allowed),
        get([part, read = inner.get](const Owner& owner) { return read(owner.*part); }),
        set([part, write = inner.set](Owner& owner, const ParamValue& value) {
          return write(owner.*part, value);
        }) {}

  std::string_view name;
  std::string_view help;
  std::string allowed;
  std::function<ParamValue(const Owner&)> get;
  /// Returns false, and changes nothing, if the value is outside the domain.
  std::function<bool(Owner&, const ParamValue&)> set;
};

/// Each kind of model overloads `parameter_table(const Owner&)`, in the namespace of its `Owner`.
template <class Owner>
struct ParameterTable {
  std::string_view model;
  std::span<const Parameter<Owner>> parameters;
};

constexpr std::string_view conformal_help =
    "Keep quantiles of out-of-fold or out-of-bag errors, for prediction intervals and sets";

/// Gathers the result of a model's `unused_parameters`.
struct UnusedList {
  std::vector<UnusedParam> parameters;

  void add(bool is_unused, std::initializer_list<const char*> names, const std::string& setting) {
    if (!is_unused) return;
    for (const char* name : names) parameters.push_back({name, setting});
  }
};

}  // namespace hingewood::inline core
