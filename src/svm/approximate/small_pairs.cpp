#include "svm/approximate/small_pairs.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/transpose.hpp"
#include "data/memory_limit.hpp"
#include "linear/solver/solver.hpp"
#include "svm/approximate/landmark_features.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood::svm {
namespace {

/// Beyond so many rows in a class, the products of all the rows of a pair cost more than they save.
constexpr std::size_t most_rows_for_products = 512;

/// More rows than this in a class outweigh the Hessians of the sums, or take over 32 MB. The cache
/// has no say, or it would change results.
std::size_t most_rows(std::size_t classes, std::size_t landmarks) {
  return std::min(16 * landmarks * (classes - 1), (std::size_t{1} << 22) / landmarks);
}

/// The rows of one class that have a cost.
struct Members {
  std::size_t label = 0;
  std::vector<std::size_t> rows = {};
  std::vector<double> costs = {};
};

std::vector<Members> small_classes(const data::Targets& targets, const SvmParams& params,
                                   std::size_t landmarks) {
  const auto factors = data::class_weight_factors(params.class_weight, targets);
  std::vector<Members> classes(targets.labels.size());
  const std::size_t most = most_rows(classes.size(), landmarks);
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    const auto label = static_cast<std::size_t>(targets.classes[row]);
    const double cost = params.C * factors[label] * targets.weight(row);
    Members& own = classes[label];
    if (cost == 0 || own.rows.size() > most) continue;
    own.label = label;
    own.rows.push_back(row);
    own.costs.push_back(cost);
  }
  std::erase_if(classes, [&](const Members& own) {
    return own.rows.empty() || own.rows.size() > most ||
           !std::isfinite(std::reduce(own.costs.begin(), own.costs.end()));
  });
  return classes;
}

/// Some rows in single precision, ready for their products with others of the same coding.
class ProductRows {
 public:
  ProductRows(const RowCoding& coding, const Matrix& matrix, RowList rows, const Context& context)
      : rows_(coding, simd::RowFormat::dense, matrix, rows, context),
        all_(first_rows(rows.size())),
        panels_(block_count(size(), kernels_->panel_width())),
        own_(size() * stride_for(size())) {
    const std::size_t width = kernels_->panel_width();
    for (std::size_t first = 0; first < size(); first += width) {
      panels_[first / width].pack(
          rows_, RowList(all_).subspan(first, std::min(width, size() - first)), *kernels_);
    }
    write(*this, own_.data(), stride_for(size()));
  }

  [[nodiscard]] bool holds_all() const { return rows_.holds_all(); }

  /// Of these rows and then the other's. It lies in `products`.
  linear::GramMatrix gram_with(const ProductRows& other, Buffer<float>& products) const {
    const std::size_t both = size() + other.size();
    const std::size_t stride = stride_for(both);
    products.reset(both * stride);
    float* lower = &products[size() * stride];
    write(other, lower, stride);
    for (std::size_t row = 0; row < other.size(); ++row) {
      float* line = lower + (row * stride);
      std::ranges::copy(other.own_line(row), line + size());
      std::fill(line + both, line + stride, 0);
    }
    for (std::size_t row = 0; row < size(); ++row) {
      float* line = &products[row * stride];
      std::ranges::copy(own_line(row), line);
      std::fill(line + both, line + stride, 0);
    }
    transpose(other.size(), size(), lines_at(lower, stride), lines_at(&products[size()], stride));
    return {products.data(), stride};
  }

 private:
  static std::size_t stride_for(std::size_t count) { return round_up(count, simd::row_alignment); }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] std::span<const float> own_line(std::size_t row) const {
    return {&own_[row * stride_for(size())], size()};
  }

  /// A line for each of the other's rows.
  void write(const ProductRows& other, float* out, std::size_t stride) const {
    for (std::size_t panel = 0; panel < panels_.size(); ++panel) {
      kernels_->block(other.rows_.view(), other.all_, panels_[panel].view(),
                      out + (panel * kernels_->panel_width()), stride);
    }
  }

  const simd::TileKernels<float>* kernels_ = &simd::tile_kernels<float>();
  CodedRows<float> rows_;
  std::vector<std::size_t> all_;
  std::vector<PackedPanel<float>> panels_;
  Buffer<float> own_;
};

/// A class whose whitened rows are in memory.
struct WhitenedClass {
  const Members* members = nullptr;
  std::vector<std::size_t> places;  ///< Among the whitened rows.
  std::vector<double> sums;         ///< Of each column.
  std::optional<ProductRows> products;
};

class PairSolver {
 public:
  /// It has room for `capacity` whitened rows.
  PairSolver(const KernelFunction& kernel, const Matrix& landmarks, const Matrix& rows,
             std::size_t capacity, linear::SummedFit& fit, const Context& context)
      : rows_(rows),
        fit_(fit),
        problem_(fit.problem()),
        context_(context),
        deadline_(problem_.params.time_limit),
        features_(kernel, landmarks, problem_.penalty.get(), context),
        coding_(centred_coding(landmarks)),
        cells_(capacity * features_.count()),
        whitened_(DenseView<double>{cells_.data(), capacity, features_.count()}) {}

  /// Overwrites the whitened rows from `first` on.
  std::vector<WhitenedClass> whiten(std::span<const Members> classes, std::size_t first) {
    std::vector<WhitenedClass> all(classes.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index].members = &classes[index];
      all[index].places.resize(classes[index].rows.size());
      for (std::size_t& place : all[index].places) place = first++;
    }
    parallel_for(all.size(), [&](std::size_t index) {
      WhitenedClass& own = all[index];
      const std::size_t width = features_.count();
      features_.write(rows_, own.members->rows, &cells_[own.places.front() * width], context_);
      own.sums.resize(width);
      for (const std::size_t place : own.places)
        linear::add_scaled(own.sums, 1, {&cells_[place * width], width});
      if (own.places.size() <= most_rows_for_products &&
          !own.products.emplace(coding_, whitened_, own.places, context_).holds_all())
        own.products.reset();
    });
    return all;
  }

  /// Each of the classes against each of the others whose label is later.
  void solve_pairs(std::span<const WhitenedClass> classes, std::span<const WhitenedClass> others) {
    parallel_for(classes.size() * others.size(), [&](std::size_t pair) {
      const WhitenedClass& positive = classes[pair / others.size()];
      const WhitenedClass& negative = others[pair % others.size()];
      if (positive.members->label < negative.members->label) solve(positive, negative);
    });
  }

 private:
  /// One centre for all classes, which keeps the digits of rows that are much alike.
  [[nodiscard]] RowCoding centred_coding(const Matrix& landmarks) const {
    const auto sample = spread_sample(first_rows(landmarks.rows()), 15);
    std::vector<double> cells(sample.size() * features_.count());
    features_.write(landmarks, sample, cells.data(), context_);
    return {{.kind = Kernel::linear},
            Matrix::dense(std::move(cells), sample.size(), features_.count()),
            first_rows(sample.size())};
  }

  [[nodiscard]] linear::Design design_of(const WhitenedClass& positive,
                                         const WhitenedClass& negative) const {
    std::vector<std::size_t> places = positive.places;
    places.insert(places.end(), negative.places.begin(), negative.places.end());
    std::vector<double> mean(features_.count());
    for (const WhitenedClass* own : {&positive, &negative})
      linear::add_scaled(mean, 1 / static_cast<double>(places.size()), own->sums);
    return {{whitened_, std::move(places)}, std::move(mean), 1, context_};
  }

  /// The earlier fit's function as weights for the design, or nothing.
  [[nodiscard]] std::vector<double> start_of(std::size_t function,
                                             const linear::Design& design) const {
    const LinearSvm& earlier = problem_.start;
    const std::size_t width = features_.count();
    const std::size_t classes = problem_.labels.size();
    if (earlier.intercepts.size() != classes * (classes - 1) / 2) return {};
    std::vector<double> weights(width + 1);
    std::copy_n(&earlier.weights[function * width], width, weights.begin());
    weights = linear::L2Penalty{problem_.penalty.get()}.times(weights);
    problem_.penalty->factors.whiten(std::span(weights).first(width));
    weights.back() = earlier.intercepts[function] + linear::inner_product(design.centre(), weights);
    return weights;
  }

  void solve(const WhitenedClass& positive, const WhitenedClass& negative) {
    const std::size_t function =
        place_of({positive.members->label, negative.members->label}, problem_.labels.size());
    const linear::Design design = design_of(positive, negative);
    linear::LinearProblem pair = {.design = &design,
                                  .shape = linear::Shape::hinge,
                                  .targets = std::vector<double>(positive.places.size(), 1),
                                  .above = positive.members->costs,
                                  .below = std::vector<double>(positive.places.size()),
                                  .has_margin = true};
    pair.targets.resize(design.rows(), -1);
    pair.above.resize(design.rows());
    pair.below.insert(pair.below.end(), negative.members->costs.begin(),
                      negative.members->costs.end());
    Buffer<float> products;
    const linear::LinearSolver solver =
        positive.products && negative.products
            ? linear::LinearSolver(positive.products->gram_with(*negative.products, products))
            : linear::LinearSolver(design);
    const auto ignore_progress = [](double /*fraction*/) {};
    const linear::LinearSettings settings = {.tolerance = problem_.params.tol,
                                             .step_limit = linear::step_limit_of(problem_.params),
                                             .seed = 0,
                                             .deadline = &deadline_,
                                             .context = &context_,
                                             .on_progress = ignore_progress,
                                             .polishes = false};
    linear::LinearSolution solution = solver.solve(pair, settings, start_of(function, design));
    const auto slopes = std::span(solution.best.weights).first(features_.count());
    problem_.penalty->factors.back_substitute(slopes);
    fit_.accept(function, slopes, solution.intercept, solution.report, solution.stop);
  }

  const Matrix& rows_;
  linear::SummedFit& fit_;
  const linear::SummedProblem& problem_;
  const Context& context_;
  Deadline deadline_;
  LandmarkFeatures features_;
  RowCoding coding_;
  Buffer<double> cells_;
  Matrix whitened_;
};

std::size_t rows_in(std::span<const Members> classes) {
  std::size_t count = 0;
  for (const Members& own : classes) count += own.rows.size();
  return count;
}

/// Cuts the classes into runs, of which any two fit the cache unless they are single classes.
std::vector<std::span<const Members>> cut_into_runs(std::span<const Members> classes,
                                                    std::size_t landmarks, double cache_bytes) {
  const auto bytes_of = [&](const Members& own) {
    const std::size_t count = own.rows.size();
    const std::size_t floats = count <= most_rows_for_products ? (2 * landmarks) + count : 0;
    return static_cast<double>(count * ((landmarks * sizeof(double)) + (floats * sizeof(float))));
  };
  std::vector<std::span<const Members>> runs;
  while (!classes.empty()) {
    std::size_t count = 1;
    for (double bytes = bytes_of(classes.front()); count < classes.size(); ++count) {
      bytes += bytes_of(classes[count]);
      if (2 * bytes > cache_bytes) break;
    }
    runs.push_back(classes.first(count));
    classes = classes.subspan(count);
  }
  return runs;
}

}  // namespace

void fit_small_pairs(const KernelFunction& kernel, const Matrix& landmarks, const Matrix& rows,
                     const data::Targets& targets, const SvmParams& params, linear::SummedFit& fit,
                     const Context& context) {
  if (targets.labels.size() < 3) return;
  const std::vector<Members> classes = small_classes(targets, params, landmarks.rows());
  if (classes.size() < 3) return;
  const auto runs =
      cut_into_runs(classes, landmarks.rows(),
                    std::min(params.cache_size * 0x1p20, data::memory_room().bytes / 2));
  const std::size_t longest = rows_in(std::ranges::max(runs, {}, rows_in));
  with_threads(context, [&] {
    PairSolver solver(kernel, landmarks, rows, std::min(2 * longest, rows_in(classes)), fit,
                      context);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const std::vector<WhitenedClass> own = solver.whiten(runs[run], 0);
      solver.solve_pairs(own, own);
      for (std::size_t later = run + 1; later < runs.size(); ++later)
        solver.solve_pairs(own, solver.whiten(runs[later], rows_in(runs[run])));
    }
  });
}

}  // namespace hingewood::svm
