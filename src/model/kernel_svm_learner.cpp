#include "model/kernel_svm_learner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/finite.hpp"
#include "model/matrix_bytes.hpp"
#include "svm/classifier.hpp"
#include "svm/kernel_predictor.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood {
namespace {

/// Two million pairs. A target with more is nearly always an identifier.
constexpr std::size_t most_classes = 2000;
constexpr std::string_view tag = "KSVM";

void write_svm(ByteWriter& out, const KernelSvm& svm) {
  out.number(svm.kernel.kind);
  out.number(svm.kernel.gamma);
  out.number<std::int32_t>(svm.kernel.degree);
  out.number(svm.kernel.coef0);
  write_matrix(out, svm.support_vectors);
  out.array<std::size_t>(svm.support);
  out.array<std::size_t>(svm.support_counts);
  out.array<double>(svm.coefficients);
  out.array<double>(svm.intercepts);
  for (const FitReport& report : svm.reports) {
    out.number(report.objective);
    out.number(report.dual_objective);
    out.number<std::uint8_t>(report.converged ? 1 : 0);
    out.number(report.iterations);
  }
  out.number<std::uint8_t>(svm.needs_double ? 1 : 0);
}

KernelSvm read_svm(ByteReader& in) {
  // A braced list is evaluated in order.
  KernelSvm svm = {.kernel = {in.choice(Kernel::sigmoid), in.number<double>(),
                              in.number<std::int32_t>(), in.number<double>()},
                   .support_vectors = read_matrix(in),
                   .support = in.array<std::size_t>(),
                   .support_counts = in.array<std::size_t>(),
                   .coefficients = in.finite_array(),
                   .intercepts = in.finite_array(),
                   .reports = {}};
  while (svm.reports.size() < svm.intercepts.size()) {
    svm.reports.push_back(
        {in.number<double>(), in.number<double>(), in.flag(), in.number<std::int64_t>()});
  }
  svm.needs_double = in.flag();
  return svm;
}

bool sizes_agree(const KernelSvm& svm, const ModelShape& shape) {
  const std::size_t vectors = svm.support_vectors.rows();
  std::size_t counted = 0;
  for (const std::size_t count : svm.support_counts) {
    if (count > vectors - counted) return false;
    counted += count;
  }
  return counted == vectors && svm.support.size() == vectors && shape.classes <= most_classes &&
         svm.support_vectors.columns() == shape.prepared_width &&
         svm.support_counts.size() == shape.classes &&
         svm.coefficients.size() == (shape.classes - 1) * vectors &&
         svm.intercepts.size() == shape.classes * (shape.classes - 1) / 2 &&
         std::ranges::all_of(svm.support, [&](auto row) { return row < shape.training_rows; });
}

class KernelClassifier final : public Predictor {
 public:
  KernelClassifier(KernelSvm svm, const SvmParams& params)
      : svm_(std::move(svm)), machines_(svm_), break_ties_(params.break_ties) {}

  [[nodiscard]] std::size_t values_per_row() const override { return pairs(); }

  void allocate(Predictions& out, std::size_t rows, Decisions wanted) const override {
    if (wanted != Decisions::none) out.decisions_per_row = by_class(wanted) ? classes() : pairs();
    out.classes.resize(rows);
    out.decisions.resize(rows * out.decisions_per_row);
  }

  void predict(const Matrix& rows, Decisions wanted, Predictions& out, std::size_t first,
               const Context& context) const override {
    const std::size_t width = out.decisions_per_row;
    const auto decisions = std::span(out.decisions).subspan(first * width, rows.rows() * width);
    const bool in_place = wanted != Decisions::none && !by_class(wanted);
    std::vector<double> scratch(in_place ? 0 : rows.rows() * pairs());
    const std::span<double> values = in_place ? decisions : scratch;
    machines_.decision_values(rows, values, context);
    parallel_blocks(rows.rows(), rows_per_block(4 * pairs()),
                    [&](std::size_t begin, std::size_t end) {
                      for (std::size_t row = begin; row < end; ++row) {
                        const auto own = values.subspan(row * pairs(), pairs());
                        out.classes[first + row] = elect_class(own, classes(), break_ties_);
                        if (by_class(wanted))
                          class_scores(own, decisions.subspan(row * width, width));
                      }
                    });
  }

  void write(ByteWriter& out) const override {
    out.section(tag, [&] { write_svm(out, svm_); });
  }

  [[nodiscard]] const KernelSvm* kernel_svm() const override { return &svm_; }

 private:
  [[nodiscard]] std::size_t classes() const { return svm_.support_counts.size(); }
  [[nodiscard]] std::size_t pairs() const { return svm_.intercepts.size(); }
  [[nodiscard]] bool by_class(Decisions wanted) const {
    return wanted == Decisions::per_class && classes() > 2;
  }

  KernelSvm svm_;
  KernelPredictor machines_;
  bool break_ties_;
};

}  // namespace

std::unique_ptr<const Predictor> fit_predictor(const SvmParams& params, Matrix rows,
                                               const ClassTargets& targets,
                                               const Context& context) {
  if (targets.labels.size() > most_classes) {
    fail("the target has {} classes, and a kernel SVM takes at most {}; choose another column",
         targets.labels.size(), most_classes);
  }
  KernelSvm svm = fit_kernel_classifier(rows, targets, params, nullptr, context);
  rows = Matrix();
  return std::make_unique<KernelClassifier>(std::move(svm), params);
}

std::unique_ptr<const Predictor> read_predictor(const SvmParams& params, ByteReader& in,
                                                const ModelShape& shape) {
  KernelSvm svm;
  in.section(tag, [&](ByteReader& part) { svm = read_svm(part); });
  const KernelFunction& kernel = svm.kernel;
  in.require(kernel.kind == params.kernel && std::isfinite(kernel.gamma) && kernel.gamma >= 0 &&
                 kernel.degree >= 0 && std::isfinite(kernel.coef0),
             "the kernel is out of range");
  in.require(sizes_agree(svm, shape), "the sizes of the SVM disagree");
  return std::make_unique<KernelClassifier>(std::move(svm), params);
}

}  // namespace hingewood
