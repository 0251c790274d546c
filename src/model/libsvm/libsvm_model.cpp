#include "model/libsvm/libsvm_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "core/parse_number.hpp"
#include "data/spelling.hpp"
#include "io/lines.hpp"
#include "model/parts.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

using Words = std::span<const std::string_view>;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr int most_whole = std::numeric_limits<int>::max();
constexpr std::string_view write_again = "copy the file again, or train it again";

constexpr std::array<std::string_view, 5> svm_types = {"c_svc", "nu_svc", "one_class",
                                                       "epsilon_svr", "nu_svr"};
constexpr std::array<Task, 5> tasks = {Task::classify, Task::classify, Task::outliers,
                                       Task::regress, Task::regress};
constexpr std::array<std::string_view, 13> keys = {
    "svm_type", "kernel_type",        "degree", "gamma", "coef0",
    "nr_class", "total_sv",           "rho",    "label", "probA",
    "probB",    "prob_density_marks", "nr_sv"};

/// What is left of a line, and where that is.
struct Line {
  std::string_view file;
  std::size_t number = 0;
  std::string_view rest = {};

  [[nodiscard]] std::string place() const { return fmt::format("{}, line {}", file, number); }

  [[noreturn]] void refuse(std::string_view fault, std::string_view remedy = write_again) const {
    fail("{}: {}; {}", place(), fault, remedy);
  }

  [[nodiscard]] double real(std::string_view word) const {
    const auto value = data::parse_cell(word);
    if (!value || !std::isfinite(*value)) refuse(text::quote(word) + " is not a finite number");
    return *value;
  }

  [[nodiscard]] int whole(std::string_view word, int least) const {
    const auto value = parse_number<int>(word);
    if (!value || *value < least) {
      refuse(fmt::format("{} is not a whole number from {} to {}", text::quote(word), least,
                         most_whole));
    }
    return *value;
  }
};

class Lines {
 public:
  Lines(std::string_view text, std::string_view file) : text_(text), last_{file} {}

  /// The next that is not blank.
  std::optional<Line> next() {
    while (!text_.empty()) {
      const std::size_t left = text_.size();
      last_ = {last_.file, last_.number + 1, io::take_line(text_)};
      if (std::ranges::all_of(last_.rest, io::is_blank)) continue;
      // Nothing else shows that the last support vector is whole.
      if (last_.rest.size() == left) {
        last_.refuse("the line has no end, so the file may be cut short",
                     "copy the file again, or end the line if it is whole");
      }
      return last_;
    }
    return std::nullopt;
  }

  [[nodiscard]] const Line& last() const { return last_; }

 private:
  std::string_view text_;
  Line last_;
};

/// The lines above the support vectors, by their first word.
class Header {
 public:
  explicit Header(Lines& lines) {
    while (auto line = lines.next()) {
      const std::string_view key = io::take_word(line->rest);
      if (key == "SV") {
        if (!io::take_word(line->rest).empty()) line->refuse("SV does not stand alone");
        end_ = *line;
        return;
      }
      if (std::ranges::count(keys, key) == 0) {
        line->refuse(text::quote(key) + " is not a setting of a LIBSVM model",
                     "give a file that LIBSVM's own svm-train wrote");
      }
      if (!lines_.emplace(key, *line).second) {
        line->refuse(fmt::format("{} is given twice", key), "keep one");
      }
    }
    lines.last().refuse("the file ends before the line SV");
  }

  [[nodiscard]] bool has(std::string_view key) const { return lines_.contains(key); }

  [[nodiscard]] const Line& line(std::string_view key) const {
    if (!has(key)) end_.refuse(fmt::format("the model needs a line {} above SV", key));
    return lines_.at(key);
  }

  [[nodiscard]] std::vector<double> reals(std::string_view key, std::size_t count) const {
    std::vector<double> values;
    for (const std::string_view word : words(key, count)) values.push_back(line(key).real(word));
    return values;
  }

  [[nodiscard]] std::vector<int> wholes(std::string_view key, std::size_t count, int least) const {
    std::vector<int> values;
    for (const std::string_view word : words(key, count))
      values.push_back(line(key).whole(word, least));
    return values;
  }

  [[nodiscard]] std::size_t size(std::string_view key, int least) const {
    return static_cast<std::size_t>(wholes(key, 1, least).front());
  }

  [[nodiscard]] std::size_t choice(std::string_view key, Words choices) const {
    const std::string_view word = words(key, 1).front();
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) {
      const std::vector<std::string> names(choices.begin(), choices.end());
      line(key).refuse(fmt::format("the {} {} is unknown", key, text::quote(word)),
                       "give a model with one of " + text::quote_list(names));
    }
    return static_cast<std::size_t>(found - choices.begin());
  }

 private:
  [[nodiscard]] std::vector<std::string_view> words(std::string_view key, std::size_t count) const {
    std::vector<std::string_view> found;
    std::string_view rest = line(key).rest;
    for (auto word = io::take_word(rest); !word.empty(); word = io::take_word(rest))
      found.push_back(word);
    if (found.size() != count) {
      line(key).refuse(fmt::format("{} has {} where the model needs {}", key,
                                   text::counted(found.size(), "value"), count));
    }
    return found;
  }

  std::map<std::string_view, Line> lines_;
  Line end_;
};

KernelFunction read_kernel(const Header& header) {
  KernelFunction kernel = {static_cast<Kernel>(header.choice("kernel_type", libsvm_kernels))};
  const bool is_poly = kernel.kind == Kernel::poly;
  const bool is_affine = is_poly || kernel.kind == Kernel::sigmoid;
  if (is_poly || header.has("degree")) kernel.degree = header.wholes("degree", 1, 0).front();
  if (is_affine || header.has("coef0")) kernel.coef0 = header.reals("coef0", 1).front();
  if (is_affine || kernel.kind == Kernel::rbf || header.has("gamma")) {
    kernel.gamma = header.reals("gamma", 1).front();
    if (kernel.gamma < 0) header.line("gamma").refuse("gamma is below 0");
  }
  return kernel;
}

/// LIBSVM gives 2 for a regressor and for an outlier detector.
std::size_t read_class_count(const Header& header, Task task, const Limits& limits) {
  const std::size_t count = header.size("nr_class", 1);
  const Line& line = header.line("nr_class");
  if (task != Task::classify) {
    if (count != 2) line.refuse("nr_class is not 2, as it is unless the model classifies");
    for (const std::string_view key : {"label", "nr_sv", "probB"}) {
      if (header.has(key)) header.line(key).refuse(fmt::format("only a classifier has {}", key));
    }
    return count;
  }
  if (count == 1) {
    line.refuse("the model has one class, so it tells no rows apart",
                "train on two classes or more, or find outliers with svm-train -s 2");
  }
  if (count > limits.classes) {
    fail_past_limit(line.place() + ": nr_class", limits, &Limits::classes);
  }
  if (count > most_kernel_classes) {
    line.refuse(fmt::format("a kernel SVM takes at most {} classes", most_kernel_classes),
                "train on fewer");
  }
  return count;
}

std::vector<int> read_labels(const Header& header, std::size_t classes) {
  std::vector<int> labels = header.wholes("label", classes, std::numeric_limits<int>::min());
  if (std::set(labels.begin(), labels.end()).size() != classes) {
    header.line("label").refuse("two classes have the same label");
  }
  return labels;
}

std::vector<std::size_t> read_counts(const Header& header, std::size_t classes, std::size_t total) {
  const std::vector<int> given = header.wholes("nr_sv", classes, 0);
  std::vector<std::size_t> counts(given.begin(), given.end());
  if (const std::size_t sum = std::reduce(counts.begin(), counts.end()); sum != total) {
    header.line("nr_sv").refuse(fmt::format("nr_sv adds up to {}, but total_sv is {}", sum, total));
  }
  return counts;
}

/// Empty, with a warning, where the file's probabilities have no counterpart.
std::vector<Sigmoid> read_sigmoids(const Header& header, Task task, std::size_t pairs,
                                   const Context& context) {
  const auto pass_over = [&](std::string_view key, std::size_t count, std::string_view why) {
    static_cast<void>(header.reals(key, count));
    context.warn(fmt::format("{}: {} is left out, since {}", header.line(key).place(), key, why));
  };
  constexpr std::string_view only_classes = "only a classifier can have probabilities";
  if (header.has("prob_density_marks")) pass_over("prob_density_marks", 10, only_classes);
  if (!header.has("probA") && !header.has("probB")) return {};
  if (task != Task::classify) {
    pass_over("probA", 1, only_classes);
    return {};
  }
  const std::vector<double> slopes = header.reals("probA", pairs);
  const std::vector<double> offsets = header.reals("probB", pairs);
  if (std::ranges::max(slopes) >= 0) {
    pass_over("probA", pairs,
              "a value of 0 or more sets a probability against its decision; the model has no "
              "probabilities, and predicts as svm-predict does without -b 1");
    return {};
  }
  context.warn(fmt::format(
      "{} has probabilities, so it predicts the most probable class, as svm-predict does with "
      "-b 1; to predict by votes, remove its lines probA and probB",
      header.line("probA").file));
  std::vector<Sigmoid> sigmoids(pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) sigmoids[pair] = {-slopes[pair], -offsets[pair]};
  return sigmoids;
}

/// The lines below SV.
struct Vectors {
  std::vector<double> coefficients;  ///< Vector by vector.
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> starts = {0};

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }

  void read_coefficients(Line& line, std::size_t count) {
    for (std::size_t found = 0; found < count; ++found) {
      const std::string_view word = io::take_word(line.rest);
      if (word.empty() || word.find(':') != std::string_view::npos) {
        line.refuse(fmt::format("the support vector has {} where the model needs {}",
                                text::counted(found, "coefficient"), count));
      }
      coefficients.push_back(line.real(word));
    }
  }

  void read_cells(Line& line, const Limits& limits) {
    int previous = -1;
    for (auto word = io::take_word(line.rest); !word.empty(); word = io::take_word(line.rest)) {
      const std::size_t colon = word.find(':');
      if (colon == std::string_view::npos) line.refuse(text::quote(word) + " is not index:value");
      const int index = line.whole(word.substr(0, colon), 0);
      if (index <= std::exchange(previous, index)) {
        line.refuse(fmt::format("index {} is not above the one before it", index));
      }
      require_column(line, index, limits);
      indices.push_back(index);
      values.push_back(line.real(word.substr(colon + 1)));
    }
  }

  /// A precomputed kernel's vector is the number of a training row. It is kept as an index.
  void read_row_number(Line& line, const Limits& limits) {
    const std::string_view word = io::take_word(line.rest);
    if (!word.starts_with("0:") || !io::take_word(line.rest).empty()) {
      line.refuse("a precomputed kernel's support vector is 0:N alone, for training row N");
    }
    const int row = line.whole(word.substr(2), 1);
    require_column(line, row, limits);
    indices.push_back(row);
  }

  static void require_column(const Line& line, int index, const Limits& limits) {
    if (std::cmp_greater(index, limits.columns)) {
      fail_past_limit(fmt::format("{}: index {}", line.place(), index), limits, &Limits::columns);
    }
  }
};

Vectors read_vectors(Lines& lines, std::size_t total, std::size_t classes, Kernel kernel,
                     const Context& context) {
  Vectors vectors;
  while (auto line = lines.next()) {
    context.throw_if_cancelled();
    if (vectors.size() == total) {
      line->refuse(fmt::format("there are more support vectors than the {} of total_sv", total));
    }
    vectors.read_coefficients(*line, classes - 1);
    if (kernel == Kernel::precomputed) {
      vectors.read_row_number(*line, context.limits);
    } else {
      vectors.read_cells(*line, context.limits);
    }
    vectors.starts.push_back(std::ssize(vectors.indices));
  }
  if (vectors.size() < total) {
    lines.last().refuse(fmt::format("the file ends after {} of {}", vectors.size(),
                                    text::counted(total, "support vector")));
  }
  return vectors;
}

Schema schema_of(const Vectors& vectors) {
  Schema schema = {.format = Format::libsvm, .width = 1, .first_index = 1};
  if (vectors.indices.empty()) return schema;
  const auto [lowest, highest] = std::ranges::minmax(vectors.indices);
  if (lowest == 0) schema.first_index = 0;
  schema.width = static_cast<std::size_t>(highest) + 1 - schema.first_index;
  return schema;
}

/// Gives `svm` the vectors, beginning with that at `first` and going round.
void place_vectors(Vectors vectors, std::size_t first, const Schema& schema, KernelSvm& svm) {
  const std::size_t count = vectors.size();
  const bool precomputed = svm.kernel.kind == Kernel::precomputed;
  for (std::int64_t& index : vectors.indices)
    index -= static_cast<std::int64_t>(schema.first_index);
  std::vector<std::size_t> order(count);
  svm.coefficients.resize(vectors.coefficients.size());
  for (std::size_t place = 0; place < count; ++place) {
    const std::size_t vector = order[place] = (first + place) % count;
    const std::size_t each = vectors.coefficients.size() / count;
    for (std::size_t other = 0; other < each; ++other) {
      svm.coefficients[(other * count) + place] = vectors.coefficients[(vector * each) + other];
    }
    svm.support.push_back(precomputed ? static_cast<std::size_t>(vectors.indices[vector]) : vector);
  }
  if (precomputed) {
    vectors.indices.clear();
    std::ranges::fill(vectors.starts, 0);
  }
  svm.support_vectors = Matrix::sparse(std::move(vectors.values), std::move(vectors.indices),
                                       std::move(vectors.starts), schema.width);
  if (first > 0) svm.support_vectors = svm.support_vectors.take(order);
}

/// In LIBSVM a positive value means the first of two labels, and here the second of the sorted two.
void sort_two_classes(std::vector<int>& labels, KernelSvm& svm) {
  if (labels[0] > labels[1]) {
    std::swap(labels[0], labels[1]);
    std::swap(svm.support_counts[0], svm.support_counts[1]);
    return;
  }
  for (double& coefficient : svm.coefficients) coefficient = -coefficient;
  for (Sigmoid& sigmoid : svm.calibration) sigmoid.offset = -sigmoid.offset;
  // The next double keeps a row on the boundary in the second class.
  svm.intercepts[0] = std::nextafter(-svm.intercepts[0], std::numeric_limits<double>::max());
}

SvmParams params_of(const KernelSvm& svm) {
  SvmParams params = {.kernel = svm.kernel.kind,
                      .probability = !svm.calibration.empty(),
                      .scale = Scaling::none,
                      .impute = false,
                      .background_rows = 0};
  const Kernel kind = params.kernel;
  if (kind == Kernel::poly) params.degree = svm.kernel.degree;
  if (kind == Kernel::poly || kind == Kernel::sigmoid) params.coef0 = svm.kernel.coef0;
  if (kind != Kernel::linear && kind != Kernel::precomputed) params.gamma = svm.kernel.gamma;
  return params;
}

}  // namespace

Model read_libsvm_model(std::string_view text, std::string_view file, const Context& context) {
  Lines lines(text, file);
  const Header header(lines);
  auto parts = std::make_shared<Model::Parts>();
  const Task task = parts->task = tasks.at(header.choice("svm_type", svm_types));
  const std::size_t classes = read_class_count(header, task, context.limits);
  const std::size_t pairs = classes * (classes - 1) / 2;
  const std::size_t total = header.size("total_sv", 0);

  KernelSvm svm;
  svm.kernel = read_kernel(header);
  svm.needs_double = true;
  for (const double rho : header.reals("rho", pairs)) svm.intercepts.push_back(0 - rho);  // Not -0.
  svm.reports.assign(
      pairs,
      {.objective = unknown, .dual_objective = unknown, .converged = false, .margin = unknown});
  std::vector<int> labels;
  svm.support_counts = {total};
  if (task == Task::classify) {
    labels = read_labels(header, classes);
    svm.support_counts = read_counts(header, classes, total);
  }

  Vectors vectors = read_vectors(lines, total, classes, svm.kernel.kind, context);
  svm.calibration = read_sigmoids(header, task, pairs, context);
  parts->schema = schema_of(vectors);
  // More than two classes keep the file's order, which settles tied votes.
  const bool swaps = labels.size() == 2 && labels[0] > labels[1];
  place_vectors(std::move(vectors), swaps ? svm.support_counts[0] : 0, parts->schema, svm);
  if (labels.size() == 2) sort_two_classes(labels, svm);
  for (const int label : labels) parts->labels.push_back(std::to_string(label));
  if (task == Task::classify) parts->label_kind = LabelKind::integer;
  if (task == Task::outliers) {
    parts->labels = {"outlier", "inlier"};
    // In LIBSVM a row on the boundary is an outlier.
    svm.intercepts[0] = std::nextafter(svm.intercepts[0], std::numeric_limits<double>::lowest());
  }

  const SvmParams params = params_of(svm);
  parts->params = params;
  parts->fitted = make_fitted<KernelModel>(std::move(svm), task, params);
  return Model(std::move(parts));
}

}  // namespace hingewood::model
