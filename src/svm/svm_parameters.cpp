#include "svm/svm_parameters.hpp"

#include <limits>
#include <optional>

#include "core/parameter_domains.hpp"
#include "linear/linear_parameters.hpp"
#include "svm/kernel/kernel_function.hpp"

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

struct CellSizes {
  static std::string describe() { return "auto, " + Whole{1}.describe(); }

  static ParamValue show(std::int64_t member) {
    return member == SvmParams::automatic_cell_size ? std::string("auto") : ParamValue(member);
  }

  static std::optional<std::int64_t> read(const ParamValue& value) {
    if (value == show(SvmParams::automatic_cell_size)) return SvmParams::automatic_cell_size;
    return Whole{1}.read(value);
  }
};

Choice<Kernel> kernels() { return {{"linear", "poly", "rbf", "sigmoid", "precomputed"}}; }

std::vector<Parameter<SvmParams>> declare() {
  using Svm = SvmParams;
  const Choice<Precision> precisions = {{"auto", "single", "double"}};
  Choice<Scaling> scalings = domain::scalings();
  scalings.names.emplace_back("rank");
  const Whole degrees = {0, std::numeric_limits<int>::max()};
  return {
      {"C", &Svm::C, domain::OrAuto<domain::Positive>{{}, Svm().C},
       "Penalty on violations; auto is 1, or the spread of a numeric target; inf is a hard margin"},
      {"kernel", &Svm::kernel, kernels(), "Kernel function"},
      {"degree", &Svm::degree, degrees, "Degree of the poly kernel"},
      {"gamma", &Svm::gamma, Gammas{}, "Coefficient of the rbf, poly and sigmoid kernels"},
      {"coef0", &Svm::coef0, Real{}, "Constant term of the poly and sigmoid kernels"},
      {"nu", &Svm::nu, domain::OptionalShare{},
       "Least share of support vectors; chooses nu-SVC or nu-SVR, and is 0.05 for outliers if "
       "none"},
      {"epsilon", &Svm::epsilon, domain::OrAuto<Real>{at_least(0), Svm().epsilon},
       "Regression errors up to this size cost nothing; auto is a tenth of the target's deviation"},
      {"class_weight", &Svm::class_weight, ClassWeights{}, "Factor on C for each class"},
      {"probability", &Svm::probability, Switch{}, "Calibrate probabilities by cross-validation"},
      {"random_state", &Svm::random_state, Whole{},
       "Seeds the cells, the landmarks and the calibration"},
      {"tol", &Svm::tol, above(0), "Bound on the optimality violation and the relative gap"},
      {"cache_size", &Svm::cache_size, above(0), "Most memory for kernel values, in MB"},
      {"shrinking", &Svm::shrinking, Switch{}, "Set aside rows that have settled"},
      {"max_iter", &Svm::max_iter, Whole{-1}, "Most solver iterations; -1 for no limit"},
      {"time_limit", &Svm::time_limit, Limit{}, "Seconds after which the solver stops"},
      {"precision", &Svm::precision, precisions, "Arithmetic of kernel values"},
      {"break_ties", &Svm::break_ties, Switch{}, "Settle tied votes by decision values"},
      {"scale", &Svm::scale, scalings, "How numeric columns are scaled; rank suits skewed ones"},
      {"impute", &Svm::impute, Switch{}, "Accept missing values; numbers get the column's mean"},
      {"background_rows", &Svm::background_rows, Whole{0},
       "Most means of similar training rows that are kept for explanations"},
      {"cell_size", &Svm::cell_size, domain::OrWord<std::int64_t, CellSizes>{{}, "none"},
       "Approximate by an exact SVM for each cell of about so many rows, for large data"},
      {"n_landmarks", &Svm::n_landmarks, domain::OrWord<std::int64_t, Whole>{{1}, "none"},
       "Approximate the kernel through so many points, for large data; none is exact"},
      {"landmark_method", &Svm::landmark_method, Choice<LandmarkMethod>{{"kmeans", "sample"}},
       "How landmarks are chosen; sample puts training rows in the model"},
      {"conformal", &Svm::conformal, Switch{}, conformal_help},
  };
}

}  // namespace

ParameterTable<SvmParams> parameter_table(const SvmParams& /*params*/) {
  static const std::vector<Parameter<SvmParams>> parameters = declare();
  return {"svm", parameters};
}

std::vector<UnusedParam> unused_parameters(const SvmParams& params, Task task) {
  UnusedList unused;
  const Kernel kernel = params.kernel;
  const std::string with_kernel =
      "the " + std::get<std::string>(kernels().show(kernel)) + " kernel";
  const bool given = kernel == Kernel::precomputed;
  unused.add(kernel != Kernel::poly, {"degree"}, with_kernel);
  unused.add(!svm::has_gamma(kernel), {"gamma"}, with_kernel);
  unused.add(kernel != Kernel::poly && kernel != Kernel::sigmoid, {"coef0"}, with_kernel);
  unused.add(given, {"scale", "impute", "background_rows"}, with_kernel);
  unused.add(params.probability, {"break_ties"}, "a model with probabilities");
  unused.add(task == Task::classify, {"epsilon"}, "classification");
  unused.add(task == Task::classify && params.nu, {"C"}, "nu-SVC, which nu chooses");
  unused.add(task == Task::regress, {"class_weight", "probability", "break_ties"}, "regression");
  unused.add(task == Task::regress && params.nu, {"epsilon"}, "nu-SVR, which nu chooses");
  unused.add(task == Task::outliers,
             {"C", "epsilon", "class_weight", "probability", "break_ties", "conformal"},
             "outlier detection");
  unused.add(!params.n_landmarks, {"landmark_method"}, "a model without n_landmarks");
  unused.add(params.n_landmarks.has_value(), {"shrinking"}, "a model with landmarks");
  return unused.parameters;
}

KindTraits kind_traits(const SvmParams& params, Task task) {
  const Kernel kernel = params.kernel;
  const bool is_linear = kernel == Kernel::linear;
  const bool has_gamma = svm::has_gamma(kernel);
  const double gamma = params.gamma.rule == Gamma::Rule::given ? params.gamma.value : 1;
  KindTraits traits = {
      .search_axes = {"C", "gamma", "epsilon"},
      .complexity = {is_linear ? 0.0 : 1.0, static_cast<double>(params.degree), params.C * gamma,
                     params.C, -params.epsilon, -params.nu.value_or(0),
                     params.scale == Scaling::rank ? 1.0 : 0.0},
      .to_simpler = has_gamma ? "lower C or gamma" : "lower C",
      .to_richer = "raise C, or try an RBF SVM or a forest",
      .c_range = {-8, 0, 0, 6, 16},
      .c_has_unit = task == Task::regress,
      .gamma_range =
          kernel == Kernel::rbf ? Exponents{-12, -4, 0, 2, 10} : Exponents{-10, -2, -2, 0, 2},
      .shares_kernel = !params.n_landmarks && !params.cell_size,
      .has_columns = kernel != Kernel::precomputed,
      .encodes = true,
      .has_probabilities = params.probability};
  if (kernel == Kernel::poly)
    traits.search_axes.insert(traits.search_axes.end(), {"degree", "coef0"});
  if (params.nu) traits.to_simpler = "raise nu or lower gamma";
  if (has_gamma) traits.to_richer = params.nu ? "lower nu or raise gamma" : "raise C or gamma";
  if (kernel == Kernel::poly || task == Task::regress) traits.c_range = {-10, -2, 0, 2, 12};
  if (is_linear) traits.c_range = kind_traits(LinearParams(), task).c_range;
  if (svm::is_always_mercer(kernel, params.coef0) && params.max_iter < 0)
    traits.path_position = params.C;
  return traits;
}

}  // namespace hingewood
