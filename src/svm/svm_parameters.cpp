#include "svm/svm_parameters.hpp"

#include <limits>
#include <optional>

#include "core/parameter_domains.hpp"

namespace hingewood {
namespace {

using domain::above;
using domain::at_least;
using domain::Choice;
using domain::ClassWeights;
using domain::Limit;
using domain::Real;
using domain::Switch;
using domain::Whole;

struct Gammas {
  Choice<Gamma::Rule> rules = {{"scale", "auto"}};

  static std::string describe() { return "scale, auto, or " + at_least(0).describe(); }

  [[nodiscard]] ParamValue show(const Gamma& member) const {
    return member.rule == Gamma::Rule::given ? member.value : rules.show(member.rule);
  }

  [[nodiscard]] std::optional<Gamma> read(const ParamValue& value) const {
    if (const auto rule = rules.read(value)) return *rule;
    return at_least(0).read(value);
  }
};

std::vector<Parameter<SvmParams>> declare() {
  using Svm = SvmParams;
  const Choice<Kernel> kernels = {{"linear", "poly", "rbf", "sigmoid"}};
  const Choice<Precision> precisions = {{"auto", "single", "double"}};
  const Choice<Scaling> scalings = {{"auto", "standard", "range", "none"}};
  const Whole degrees = {0, std::numeric_limits<int>::max()};
  return {
      {"C", &Svm::C, above(0), "Penalty on margin violations; more fits more tightly"},
      {"kernel", &Svm::kernel, kernels, "Kernel function"},
      {"degree", &Svm::degree, degrees, "Degree of the poly kernel"},
      {"gamma", &Svm::gamma, Gammas{}, "Coefficient of the rbf, poly and sigmoid kernels"},
      {"coef0", &Svm::coef0, Real{}, "Constant term of the poly and sigmoid kernels"},
      {"class_weight", &Svm::class_weight, ClassWeights{}, "Factor on C for each class"},
      {"tol", &Svm::tol, above(0), "Bound on the optimality violation and the relative gap"},
      {"cache_size", &Svm::cache_size, above(0), "Most memory for the kernel cache, in MB"},
      {"shrinking", &Svm::shrinking, Switch{}, "Set aside rows that have settled"},
      {"max_iter", &Svm::max_iter, Whole{-1}, "Most solver iterations; -1 for no limit"},
      {"time_limit", &Svm::time_limit, Limit{}, "Seconds after which the solver stops"},
      {"precision", &Svm::precision, precisions, "Arithmetic of kernel values"},
      {"break_ties", &Svm::break_ties, Switch{}, "Settle tied votes by decision values"},
      {"scale", &Svm::scale, scalings, "How numeric columns are scaled"},
      {"impute", &Svm::impute, Switch{}, "Accept missing values; numbers get the column's mean"},
  };
}

}  // namespace

ParameterTable<SvmParams> parameter_table(const SvmParams& /*params*/) {
  static const std::vector<Parameter<SvmParams>> parameters = declare();
  return {"svm", parameters};
}

std::vector<std::string> idle_parameters(const SvmParams& params) {
  if (params.kernel == Kernel::linear) return {"degree", "gamma", "coef0"};
  if (params.kernel == Kernel::rbf) return {"degree", "coef0"};
  if (params.kernel == Kernel::sigmoid) return {"degree"};
  return {};
}

}  // namespace hingewood
