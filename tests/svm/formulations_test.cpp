// Seeded problems of every formulation. Feasibility, both objectives and the gap are recomputed
// from the returned model and the textbook definitions alone.

#include <algorithm>
#include <limits>
#include <numeric>

#include "support/files.hpp"
#include "support/plain_svm.hpp"
#include "svm/classifier.hpp"
#include "svm/predict/kernel_predictor.hpp"
#include "svm/single_machine.hpp"

namespace hingewood::svm {
namespace {

using testing::HasSubstr;

constexpr double infinity = std::numeric_limits<double>::infinity();

enum class Kind : std::uint8_t { c_svc, nu_svc, epsilon_svr, nu_svr, one_class };

struct Case {
  Points points;
  std::vector<std::int32_t> classes;
  Numbers values;
  Numbers weights;
  bool sparse = false;

  /// It has repeated rows, some with another label, a constant column and rows without weight.
  Case(std::size_t rows, unsigned seed)
      : points(random_points(rows, 5, seed % 2 == 0 ? Cells::normal : Cells::mostly_zero, seed)),
        weights(rows, 1),
        sparse(seed % 4 >= 2) {
    for (std::size_t row = 0; row < rows; ++row) {
      points[row][2] = 1.5;
      if (row % 7 == 6) points[row] = points[row - 5];
      if (seed % 3 == 0) weights[row] = static_cast<double>(row % 4) / 2;
      values.push_back(50 + points[row][0] + std::sin(3 * points[row][1]) +
                       (0.3 * std::cos(row * row)));
    }
    classes = noisy_classes(points, 2, seed);
  }

  [[nodiscard]] Matrix matrix(const SvmParams& params) const {
    if (params.kernel != Kernel::precomputed)
      return sparse ? sparse_matrix(points) : dense_matrix(points);
    Points gram = points;
    for (Point& line : gram) {
      const Point own = std::exchange(line, {});
      for (const Point& other : points) line.push_back(plain_kernel({}, own, other));
    }
    return sparse ? sparse_matrix(gram) : dense_matrix(gram);
  }

  KernelSvm fit(Kind kind, const SvmParams& params, const Context& context = {},
                const KernelSvm* start = nullptr) const {
    if (kind == Kind::one_class)
      return fit_one_class(matrix(params), weights, params, start, context);
    if (kind == Kind::epsilon_svr || kind == Kind::nu_svr) {
      return fit_kernel_regressor(matrix(params), {.weights = weights, .values = values}, params,
                                  start, context);
    }
    return fit_kernel_classifier(matrix(params), {class_names(2), classes, weights}, params, start,
                                 context);
  }

  [[nodiscard]] double sign(std::size_t row) const { return classes[row] == 1 ? 1 : -1; }
};

struct Objectives {
  double primal = 0;
  double dual = 0;
};

Objectives recompute(const Case& data, Kind kind, const SvmParams& params, KernelSvm svm) {
  if (params.kernel == Kernel::precomputed) svm.kernel = {};
  const double total =
      params.nu.value_or(0) * std::reduce(data.weights.begin(), data.weights.end());
  double size = 0;
  for (const double coefficient : svm.coefficients) size += std::abs(coefficient);
  // A nu-SVC model is the solution divided by rho.
  const double rho = kind == Kind::nu_svc ? total / size : 1;
  Numbers decisions;
  for (const Point& point : data.points)
    decisions.push_back(rho * plain_decision(svm, data.points, point));

  const bool classifies = kind == Kind::c_svc || kind == Kind::nu_svc;
  const double penalty = kind == Kind::nu_svc || kind == Kind::one_class ? 1 : double{params.C};
  double sum = 0;
  double half_norm = 0;
  double linear_term = 0;
  for (std::size_t vector = 0; vector < svm.support.size(); ++vector) {
    const std::size_t row = svm.support[vector];
    const double coefficient = rho * svm.coefficients[vector];
    EXPECT_LE(std::abs(coefficient), penalty * data.weights[row] * (1 + 1e-9));
    EXPECT_TRUE(classifies ? coefficient * data.sign(row) > 0
                           : kind != Kind::one_class || coefficient > 0);
    sum += coefficient;
    half_norm += coefficient * (decisions[row] - (rho * svm.intercepts[0])) / 2;
    linear_term += coefficient * (data.values[row] - 50);
  }
  EXPECT_NEAR(sum, kind == Kind::one_class ? total : 0, 1e-10 * rho * size);

  const auto loss = [&](auto shortfall) {
    double slack = 0;
    for (std::size_t row = 0; row < decisions.size(); ++row) {
      if (data.weights[row] > 0 && shortfall(row) > 0)
        slack += penalty * data.weights[row] * shortfall(row);
    }
    return slack;
  };
  const auto tube = [&](double epsilon) {
    return loss(
        [&](std::size_t row) { return std::abs(data.values[row] - decisions[row]) - epsilon; });
  };
  const double hinge =
      loss([&](std::size_t row) { return rho - (data.sign(row) * decisions[row]); });
  if (kind == Kind::c_svc) return {half_norm + hinge, size - half_norm};
  if (kind == Kind::nu_svc) return {half_norm - (total * rho) + hinge, -half_norm};
  if (kind == Kind::one_class) {
    return {half_norm + (total * svm.intercepts[0]) +
                loss([&](std::size_t row) { return -decisions[row]; }),
            -half_norm};
  }
  if (kind == Kind::epsilon_svr) {
    return {half_norm + tube(params.epsilon), linear_term - (params.epsilon * size) - half_norm};
  }
  EXPECT_LE(size, penalty * total * (1 + 1e-9));
  double least = tube(0);  // The best epsilon is zero or one of the residuals.
  for (std::size_t row = 0; row < decisions.size(); ++row) {
    const double epsilon = std::abs(data.values[row] - decisions[row]);
    least = std::min(least, (penalty * total * epsilon) + tube(epsilon));
  }
  return {half_norm + least, linear_term - half_norm};
}

void expect_proven(const Case& data, Kind kind, const SvmParams& params, const KernelSvm& svm) {
  const FitReport& report = svm.reports[0];
  const auto [primal, dual] = recompute(data, kind, params, svm);
  const double allowed = params.tol * std::abs(primal);
  EXPECT_TRUE(report.converged);
  EXPECT_LE(report.duality_gap(), params.tol);
  EXPECT_LE(primal - dual, allowed);
  EXPECT_NEAR(
      report.objective, primal,
      std::max(allowed / (kind == Kind::nu_svr ? 1 : 4), report.objective - report.dual_objective));
  EXPECT_LE(report.dual_objective, primal + (1e-12 * std::abs(primal)));
}

/// Where doubles have too few digits, a fit must say so, and report at least its true gap.
/// Returns whether it converged.
bool expect_proven_or_warned(const Case& data, Kind kind, const SvmParams& params) {
  Texts warnings;
  const KernelSvm svm = data.fit(kind, params, collecting(warnings));
  const FitReport& report = svm.reports[0];
  if (report.objective == 0) {
    EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("no margin exists")));
    return false;
  }
  if (report.converged) {
    expect_proven(data, kind, params, svm);
  } else {
    const auto [primal, dual] = recompute(data, kind, params, svm);
    EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("precision ran out")));
    EXPECT_LE((primal - dual) / std::abs(primal), 2 * report.duality_gap());
  }
  return report.converged;
}

template <class Check>
void for_each_case(std::initializer_list<std::size_t> sizes, const Check& check) {
  unsigned seed = 0;
  for (const Kernel kernel : {Kernel::linear, Kernel::poly, Kernel::rbf, Kernel::precomputed}) {
    for (const std::size_t rows : sizes) {
      for (int repeat = 0; repeat < 4; ++repeat) {
        SCOPED_TRACE(testing::Message() << "kernel " << static_cast<int>(kernel) << ", " << rows
                                        << " rows, seed " << ++seed);
        check(Case(rows, seed), SvmParams{.kernel = kernel, .degree = 2, .coef0 = 1});
      }
    }
  }
}

class AnyPenalty : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Range, AnyPenalty, testing::Values(1e-6, 1e-2, 1, 1e3, 1e6));

TEST_P(AnyPenalty, EveryFitProvesItsOptimum) {
  for_each_case({25, 120}, [](const Case& data, SvmParams params) {
    params.C = GetParam();
    for (const Kind kind : {Kind::c_svc, Kind::epsilon_svr, Kind::nu_svr}) {
      SCOPED_TRACE(static_cast<int>(kind));
      if (kind == Kind::nu_svr) params.nu = 0.4;
      expect_proven(data, kind, params, data.fit(kind, params));
    }
  });
}

TEST(Formulations, AtTheEdgeOfDoublePrecisionAFitIsProvenOrWarnedOf) {
  int proven = 0;
  for_each_case({25, 120}, [&](const Case& data, SvmParams params) {
    params.C = 1e10;
    for (const Kind kind : {Kind::c_svc, Kind::epsilon_svr, Kind::nu_svr}) {
      SCOPED_TRACE(static_cast<int>(kind));
      if (kind == Kind::nu_svr) params.nu = 0.4;
      proven += expect_proven_or_warned(data, kind, params) ? 1 : 0;
    }
  });
  EXPECT_GE(proven, 72) << "of 96";
}

TEST(Formulations, LargerFitsProveTheirOptimumInEitherPrecision) {
  for_each_case({450}, [](const Case& data, SvmParams params) {
    params.C = 3;
    for (const Kind kind : {Kind::c_svc, Kind::epsilon_svr, Kind::nu_svr, Kind::one_class}) {
      SCOPED_TRACE(static_cast<int>(kind));
      if (kind == Kind::nu_svr) params.nu = 0.3;
      expect_proven(data, kind, params, data.fit(kind, params));
    }
  });
  for (const Kind kind : {Kind::c_svc, Kind::epsilon_svr}) {
    const Case data(2000, 6);
    const SvmParams by_a_linear_solver = {.C = 100, .kernel = Kernel::linear};
    expect_proven(data, kind, by_a_linear_solver, data.fit(kind, by_a_linear_solver));
  }
}

TEST(Formulations, NuFitsProveTheirOptimumOrSayWhyNot) {
  int proven = 0;
  for_each_case({40, 450}, [&](const Case& data, SvmParams params) {
    for (const auto& [kind, nu] : {std::pair(Kind::nu_svc, 0.55),
                                   {Kind::one_class, 1e-5},
                                   {Kind::one_class, 0.2},
                                   {Kind::one_class, 1.0}}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << ", nu " << nu);
      params.nu = nu;
      Case balanced = data;
      for (std::size_t row = 0; row < data.points.size(); ++row)
        balanced.classes[row] = data.values[row] > 50 ? 1 : 0;
      proven += expect_proven_or_warned(balanced, kind, params) ? 1 : 0;
    }
  });
  EXPECT_GT(proven, 110);
}

TEST(HardMargin, IsMetExactlyOrRefused) {
  for_each_case({30, 500}, [](Case data, SvmParams params) {
    params.C = infinity;
    data.weights[1] = data.weights[6] = 1;
    data.classes[6] = 1 - data.classes[1];  // The same point.
    EXPECT_THAT(error_of([&] { return data.fit(Kind::c_svc, params); }),
                HasSubstr("not separable"));

    for (std::size_t row = 0; row < data.points.size(); ++row) {
      data.classes[row] = data.points[row][0] + data.points[row][1] > 0.2 ? 1 : 0;
    }
    const KernelSvm hard = data.fit(Kind::c_svc, params);
    params.tol = 1e-7;
    expect_proven(data, Kind::c_svc, params, hard);
    EXPECT_EQ(hard.reports[0].counts.inside + hard.reports[0].counts.wrong_side, 0);
    EXPECT_NEAR(hard.reports[0].margin, 1 / std::sqrt(2 * hard.reports[0].objective), 1e-9);
    params.C = 1e10;
    EXPECT_NEAR(data.fit(Kind::c_svc, params).reports[0].objective / hard.reports[0].objective, 1,
                1e-6);
  });
}

TEST(WarmStart, SavesStepsAndChangesNoOptimum) {
  const Case data(600, 2);
  const Case other(700, 4);
  for (const Kind kind :
       {Kind::c_svc, Kind::nu_svc, Kind::epsilon_svr, Kind::nu_svr, Kind::one_class}) {
    SCOPED_TRACE(static_cast<int>(kind));
    SvmParams params = {.C = 4};
    if (kind != Kind::c_svc && kind != Kind::epsilon_svr) params.nu = 0.6;
    const KernelSvm cold = data.fit(kind, params);
    EXPECT_LT(data.fit(kind, params, {}, &cold).reports[0].iterations,
              cold.reports[0].iterations / 3);
    const KernelSvm unrelated = other.fit(kind, params);
    params.C = 0.5;
    expect_proven(data, kind, params, data.fit(kind, params, {}, &unrelated));
  }
}

TEST(Mercer, OnlyAnIndefiniteKernelIsWarnedOf) {
  const Case data(500, 2);
  const auto warnings_of = [&](const SvmParams& params) {
    Texts warnings;
    data.fit(Kind::c_svc, params, collecting(warnings));
    return warnings;
  };
  const auto mercer = testing::ElementsAre(HasSubstr("Mercer"));
  EXPECT_THAT(warnings_of({.kernel = Kernel::sigmoid, .gamma = 1}), mercer);
  EXPECT_THAT(warnings_of({.kernel = Kernel::poly, .degree = 2, .coef0 = -1}), mercer);
  EXPECT_THAT(warnings_of({.kernel = Kernel::precomputed}), testing::IsEmpty());

  Texts warnings;
  const Matrix asymmetric = dense_matrix(random_points(500, 500, Cells::normal, 1));
  fit_kernel_classifier(asymmetric, {class_names(2), data.classes, {}},
                        {.kernel = Kernel::precomputed}, nullptr, collecting(warnings));
  EXPECT_THAT(warnings, mercer);
}

TEST(UnscaledData, ClustersFarApartKeepTheirDigits) {
  for (const unsigned seed : {2, 4}) {
    Case data(500, seed);
    for (std::size_t row = 0; row < data.points.size(); ++row)
      data.points[row][3] += 1e9 * static_cast<double>(row % 3);
    const SvmParams params = {.gamma = 0.5};
    const KernelSvm svm = data.fit(Kind::epsilon_svr, params);
    expect_proven(data, Kind::epsilon_svr, params, svm);
    Numbers predicted(data.points.size());
    KernelPredictor(svm).decision_values(data.matrix(params), predicted, {});
    for (std::size_t row = 0; row < predicted.size(); ++row) {
      ASSERT_NEAR(predicted[row], plain_decision(svm, data.points, data.points[row]), 1e-5);
    }
  }
}

}  // namespace
}  // namespace hingewood::svm
