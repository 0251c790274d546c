#include "svm/approximate/landmark_fit.hpp"

#include <utility>

#include "data/memory_limit.hpp"
#include "svm/approximate/landmark_choice.hpp"
#include "svm/approximate/row_means.hpp"
#include "svm/approximate/small_pairs.hpp"
#include "svm/classifier.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/single_machine.hpp"

namespace hingewood::svm {
namespace {

/// Rows are stored in pages, each when it is first needed.
constexpr std::size_t page_rows = 96;

/// The rounding of a kernel value in single precision, or infinity if that has no known bound.
double single_error(const KernelFunction& kernel, const Matrix& landmarks) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  // A polynomial has no bound, so the landmarks say little of the error on other rows.
  if (kernel.kind != Kernel::rbf) return unbounded;
  const auto all = first_rows(landmarks.rows());
  const RowCoding coding(kernel, landmarks, all);
  const CodedRows<float> points(coding, coding.format(), landmarks, all, Context());
  if (!points.holds_all()) return unbounded;
  double norm = 0;
  for (const std::size_t index : all) norm += points.norm(index) / static_cast<double>(all.size());
  return (2 + norm) * std::numeric_limits<float>::epsilon() / 4;
}

bool same_rows(const Matrix& left, const Matrix& right) {
  if (left.rows() != right.rows() || left.columns() != right.columns()) return false;
  std::vector<double> own(left.columns());
  std::vector<double> other(own.size());
  for (std::size_t row = 0; row < left.rows(); ++row) {
    left.read_row(row, own);
    right.read_row(row, other);
    if (own != other) return false;
  }
  return true;
}

linear::SummedProblem state_problem(const KernelSvm& svm, const SvmParams& params,
                                    std::span<const std::string> labels, data::TargetBounds bounds,
                                    double error, const KernelSvm* start, const Context& context) {
  const bool regresses = labels.empty();
  const bool chooses = params.precision == Precision::automatic;
  linear::SummedProblem problem = {
      .params = {.C = params.C,
                 .loss = regresses ? Loss::epsilon_insensitive : Loss::hinge,
                 .epsilon = regresses ? double{params.epsilon} : 0,
                 .class_weight = params.class_weight,
                 .tol = params.tol,
                 .max_iter = params.max_iter,
                 .time_limit = params.time_limit},
      .columns = svm.support_vectors.rows(),
      .labels = {labels.begin(), labels.end()},
      .bounds = bounds,
      .by_pairs = true,
      .penalty = landmark_penalty(svm.kernel, svm.support_vectors, context),
      .cell_error = chooses ? error : 0,
      .starts_precise = chooses ? error > 1e-5 : params.precision == Precision::double_};
  if (start != nullptr && start->has_landmarks && start->kernel.gamma == svm.kernel.gamma &&
      same_rows(start->support_vectors, svm.support_vectors)) {
    problem.start = {start->coefficients, start->intercepts, {}};
  }
  return problem;
}

/// With about as many landmarks as rows, means could be solved for the rows. The exact model is
/// cheap then, and its support vectors span the optimum. Empty if the rows are more.
Matrix support_of_few_rows(const Matrix& rows, const data::Targets& targets, SvmParams params,
                           const Context& context) {
  const auto most = static_cast<std::size_t>(*std::exchange(params.n_landmarks, std::nullopt));
  const std::size_t count = rows.rows() - std::ranges::count(targets.weights, 0.0);
  if (params.landmark_method == LandmarkMethod::sample ||
      count > std::max(most, 2 * least_rows_in_mean))
    return {};
  const Matrix vectors = (targets.labels.empty() ? fit_kernel_regressor : fit_kernel_classifier)(
                             rows, targets, params, nullptr, context.quiet())
                             .support_vectors;
  return vectors.take(spread_sample(first_distinct_rows(vectors, count), most));
}

}  // namespace

void check_landmark_params(const SvmParams& params, Task task) {
  const auto refuse = [](bool applies, std::string_view what, std::string_view remedy) {
    if (applies) fail<ParameterError>("n_landmarks does not go with {}; {}", what, remedy);
  };
  refuse(task == Task::outliers, "outlier detection", "leave it out");
  refuse(params.nu.has_value(), "nu", "give C in its place");
  refuse(std::isinf(params.C), "C=inf", "give a finite C");
  refuse(params.kernel == Kernel::linear, "the linear kernel",
         "the linear model is exact and faster");
  refuse(params.kernel == Kernel::precomputed, "the precomputed kernel", "leave it out");
  refuse(params.kernel == Kernel::sigmoid,
         "the sigmoid kernel, which is not positive semi-definite", "use rbf or poly");
}

std::shared_ptr<const linear::PenaltyMatrix> landmark_penalty(const KernelFunction& kernel,
                                                              const Matrix& landmarks,
                                                              const Context& context) {
  const std::size_t order = landmarks.rows();
  const std::size_t side = linear::padded_side(order + 1);
  data::require_memory(8.0 * sizeof(double) * side * side, "the squares of the landmarks",
                       "lower n_landmarks");
  const Matrix values =
      Similarities<double>(kernel, landmarks).of(landmarks, first_rows(order), context);
  auto penalty = std::make_shared<linear::PenaltyMatrix>();
  penalty->order = order;
  penalty->square.resize(side * side);
  for (std::size_t line = 0; line < order; ++line) {
    values.read_row(line, std::span(penalty->square).subspan(line * side, order));
    // Its own share, or one far landmark of a polynomial kernel would swamp the others.
    double& own = penalty->square[line * (side + 1)];
    own += own == 0 ? 1 : 1e-6 * own;
  }
  // The intercept's line of zeros comes along, so that the factors have the square's side.
  std::vector<double> diagonal(order + 1);
  diagonal.back() = 1;
  if (!penalty->factors.factor(penalty->square, 1, diagonal)) {
    fail<ParameterError>(
        "the kernel is not positive semi-definite on the landmarks, which n_landmarks needs; use "
        "rbf, or a coef0 of 0 or more");
  }
  return penalty;
}

LandmarkRows::LandmarkRows(const KernelFunction& kernel, const Matrix& landmarks, Matrix rows,
                           double cache_bytes)
    : rows_(std::move(rows)),
      single_(kernel, landmarks),
      double_(kernel, landmarks),
      stored_rows_(static_cast<std::size_t>(
          std::min<double>(rows_.rows(), std::min(cache_bytes, data::memory_room().bytes / 2) /
                                             (sizeof(float) * single_.stride())))),
      stored_(stored_rows_ * single_.stride()),
      filled_(block_count(stored_rows_, page_rows)) {}

linear::PickedRows LandmarkRows::take(RowList rows, bool precise) const {
  if (precise) return {double_.of(rows_, rows, {})};
  const std::size_t stride = single_.stride();
  const RowList held = rows.first(std::ranges::lower_bound(rows, stored_rows_) - rows.begin());
  for (const std::size_t row : held) {
    std::call_once(filled_[row / page_rows], [&] {
      const std::size_t first = row / page_rows * page_rows;
      std::vector<std::size_t> page(std::min(page_rows, stored_rows_ - first));
      std::iota(page.begin(), page.end(), first);
      single_.write(rows_, page, &stored_[first * stride], {}, &double_);
    });
  }
  if (held.size() == rows.size()) {
    const DenseView<float> all = {stored_.data(), stored_rows_, columns(),
                                  static_cast<std::ptrdiff_t>(stride)};
    return {Matrix(all), {rows.begin(), rows.end()}};
  }
  const auto [cells, values] = single_.allocate(rows.size());
  for (std::size_t place = 0; place < held.size(); ++place)
    std::copy_n(&stored_[held[place] * stride], columns(), cells + (place * stride));
  single_.write(rows_, rows.subspan(held.size()), cells + (held.size() * stride), {}, &double_);
  return {values};
}

LandmarkFit::LandmarkFit(const KernelFunction& kernel, Matrix landmarks, const SvmParams& params,
                         std::span<const std::string> labels, data::TargetBounds bounds,
                         const KernelSvm* start, const Context& context)
    : svm_{.kernel = kernel,
           .support_vectors = std::move(landmarks),
           .support = {},
           .support_counts = std::vector<std::size_t>(std::max<std::size_t>(labels.size(), 1)),
           .coefficients = {},
           .intercepts = {},
           .reports = {},
           .has_landmarks = true},
      single_error_(single_error(kernel, svm_.support_vectors)),
      tolerance_(params.tol),
      precision_(params.precision),
      fit_(state_problem(svm_, params, labels, bounds, single_error_, start, context), context) {}

KernelSvm LandmarkFit::finish() {
  LinearSvm linear = fit_.finish();
  const std::size_t count = svm_.support_vectors.rows();
  svm_.needs_double = fit_.round().is_precise;
  for (std::size_t function = 0; function < linear.reports.size(); ++function) {
    const auto own = std::span(linear.weights).subspan(function * count, count);
    const double error = single_error_ * std::sqrt(linear::inner_product(own, own));
    // A row on the margin pays C times the error of its value.
    const FitReport& report = linear.reports[function];
    const double loss =
        fit_.problem().params.C * static_cast<double>(report.counts.on_margin) * error;
    if (error > tolerance_ / 10 || loss > report.objective * tolerance_ / 10)
      svm_.needs_double = precision_ != Precision::single;
  }
  svm_.coefficients = std::move(linear.weights);
  svm_.intercepts = std::move(linear.intercepts);
  svm_.reports = std::move(linear.reports);
  return std::move(svm_);
}

KernelSvm fit_with_landmarks(const Matrix& rows, const data::Targets& targets,
                             const SvmParams& params, const KernelSvm* start,
                             const Context& context) {
  const Deadline deadline(params.time_limit);
  const KernelFunction kernel = choose_kernel(params, rows, targets.weights);
  Matrix landmarks = support_of_few_rows(rows, targets, params, context);
  if (landmarks.rows() == 0) landmarks = choose_landmarks(rows, targets.weights, params, context);
  const data::TargetBounds bounds =
      targets.labels.empty() ? data::target_spread(targets).bounds : data::TargetBounds();
  SvmParams left = params;
  left.time_limit = deadline.seconds_left();
  LandmarkFit fit(kernel, landmarks, left, targets.labels, bounds, start, context);
  fit_small_pairs(kernel, landmarks, rows, targets, params, fit.rounds(), context);
  const LandmarkRows source(kernel, landmarks, rows, params.cache_size * 0x1p20);
  const linear::RowPart part = {&source, targets.classes, targets.values, targets.weights};
  for (linear::SummedFit& rounds = fit.rounds(); !rounds.is_done();)
    rounds.tell(linear::sum_round(rounds.round(), part, context));
  return fit.finish();
}

}  // namespace hingewood::svm
