// Writes the model file that svm-predict reads: see docs/libsvm-models.md.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>
#include <utility>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "export/formats.hpp"
#include "hingewood/equation.hpp"
#include "model/libsvm/libsvm_model.hpp"
#include "text/messages.hpp"

namespace hingewood::exporting {
namespace {

constexpr std::size_t most_listed = 20;

/// A model in LIBSVM's terms, where a positive value always means the first class of a pair.
struct Contents {
  KernelFunction kernel = {Kernel::linear};
  std::vector<std::size_t> classes = {};  ///< Indices into the model's labels, in the file's order.
  std::vector<std::size_t> counts = {};   ///< Of the vectors of each of them.
  std::vector<double> intercepts = {};
  std::vector<Sigmoid> calibration = {};
  std::string vectors = {};
  std::size_t total = 0;

  void add_vector(std::span<const double> coefficients, std::string_view cells);
};

/// The shortest text that reads back as the same double.
std::string exact(double value) {
  if (!std::isfinite(value)) {
    fail(
        "a number of the model overflows in the units of the raw columns; train with "
        "`scale=\"none\"`");
  }
  return data::spell(value);
}

void Contents::add_vector(std::span<const double> coefficients, std::string_view cells) {
  for (const double& coefficient : coefficients) {
    if (&coefficient != coefficients.data()) vectors += ' ';
    vectors += exact(coefficient);
  }
  vectors.append(cells).append("\n");
  ++total;
}

void add_cell(std::string& cells, std::size_t index, double value) {
  if (value != 0) fmt::format_to(std::back_inserter(cells), " {}:{}", index, exact(value));
}

std::size_t first_index(const Schema& schema) {
  return schema.format == Format::libsvm ? schema.first_index : 1;
}

/// A regressor and an outlier detector are written as two classes.
std::size_t class_count(const Model& model) {
  return std::max<std::size_t>(model.labels().size(), 2);
}

std::size_t indices_taken(const Feature& feature) {
  return std::max<std::size_t>(feature.categories.size(), 1);
}

std::string cells_of(const Equation& equation, const Schema& schema, double factor = 1) {
  std::string cells;
  std::size_t column = 0;
  std::size_t further = 0;  // The indices that categories have added before `column`.
  for (const Term& term : equation.terms) {
    for (; !schema.features.empty() && column < term.column; ++column)
      further += indices_taken(schema.features[column]) - 1;
    add_cell(cells, first_index(schema) + term.column + further + term.category.value_or(0),
             factor * term.weight);
  }
  return cells;
}

/// One vector for each function, which holds its weights on the raw columns.
Contents from_pair_equations(const Model& model) {
  const std::size_t classes = class_count(model);
  const std::vector<Equation> equations = linear_equations(model);
  Contents contents = {.counts = std::vector<std::size_t>(classes)};
  auto equation = equations.begin();
  for (std::size_t first = 0; first < classes; ++first) {
    for (std::size_t second = first + 1; second < classes; ++second, ++equation) {
      std::vector<double> coefficients(classes - 1);
      coefficients[second - 1] = 1;
      contents.add_vector(coefficients, cells_of(*equation, model.schema()));
      contents.intercepts.push_back(equation->intercept);
      ++contents.counts[first];
    }
  }
  return contents;
}

/// The class with the highest score wins each of its pairs, and so the vote. The classes are
/// written backwards, since LIBSVM gives a tied pair to its second.
Contents from_rest_equations(const Model& model, const model::SvmModel& svm) {
  const std::vector<Equation> equations = linear_equations(model);
  const std::size_t classes = equations.size();
  // The most probable class is the one with the highest log odds.
  std::vector<Sigmoid> odds = svm.calibration();
  odds.resize(classes);
  const auto constant = [&](std::size_t label) {
    return (odds[label].slope * equations[label].intercept) + odds[label].offset;
  };
  Contents contents = {.counts = std::vector<std::size_t>(classes, 1)};
  for (std::size_t label = classes; label-- > 0;) {
    std::vector<double> coefficients(classes - 1, 1);
    std::fill_n(coefficients.begin(), contents.classes.size(), -1);
    contents.add_vector(coefficients,
                        cells_of(equations[label], model.schema(), odds[label].slope));
    contents.classes.push_back(label);
    for (std::size_t other = label; other-- > 0;)
      contents.intercepts.push_back(constant(label) - constant(other));
  }
  return contents;
}

/// A scaling that the kernel itself can undo: raw = divisor x prepared + centre.
struct Unscaling {
  double divisor = 1;
  std::vector<double> centers = {};  ///< Empty, or one for each prepared column.
};

Unscaling unscaling_of(const Model& model, Kernel kernel) {
  const Schema& schema = model.schema();
  const data::Preparation& steps = model.parts().preparation;
  if (steps.divisors.empty() && steps.centers.empty()) return {};
  std::set<double> divisors;
  std::vector<double> centers;
  for (std::size_t column = 0; column < schema.width; ++column) {
    const bool is_number = !data::is_categorical(schema, column);
    divisors.insert(is_number && !steps.divisors.empty() ? steps.divisors[column] : 1);
    centers.insert(centers.end(), is_number ? 1 : indices_taken(schema.features[column]),
                   is_number && !steps.centers.empty() ? steps.centers[column] : 0);
  }
  if (std::ranges::all_of(centers, [](double center) { return center == 0; })) centers.clear();
  // Only a distance stays the same when both rows move.
  if (divisors.size() > 1 || !steps.ranks.empty() || (!centers.empty() && kernel != Kernel::rbf)) {
    fail<ParameterError>(
        "the model scales its columns, which a LIBSVM file cannot hold for this kernel; scale the "
        "data beforehand, as svm-scale does, and train with `scale=\"none\"`, or export as c");
  }
  return {*divisors.begin(), std::move(centers)};
}

std::string cells_of(const KernelSvm& svm, std::size_t vector, const Unscaling& undo,
                     std::size_t first) {
  if (svm.kernel.kind == Kernel::precomputed) return fmt::format(" 0:{}", svm.support[vector] + 1);
  std::string cells;
  if (undo.centers.empty()) {
    svm.support_vectors.for_each_stored(vector, [&](std::size_t column, double value) {
      add_cell(cells, first + column, undo.divisor * value);
    });
    return cells;
  }
  std::vector<double> row(undo.centers.size());
  svm.support_vectors.read_row(vector, row);
  for (std::size_t column = 0; column < row.size(); ++column)
    add_cell(cells, first + column, (undo.divisor * row[column]) + undo.centers[column]);
  return cells;
}

/// A vector of the file belongs to one class and serves only that class's pairs. So each class but
/// the last gets a copy of the landmarks, for its pairs with later classes.
void add_landmarks(const KernelSvm& svm, const Unscaling& undo, std::size_t first,
                   std::size_t classes, Contents& contents, const Context& context) {
  const std::size_t count = svm.support_vectors.rows();
  std::size_t earlier_pairs = 0;
  for (std::size_t own = 0; own + 1 < classes; ++own) {
    std::vector<double> coefficients(classes - 1);
    for (std::size_t landmark = 0; landmark < count; ++landmark) {
      context.throw_if_cancelled();
      for (std::size_t line = own; line < coefficients.size(); ++line)
        coefficients[line] = svm.coefficients[((earlier_pairs + line - own) * count) + landmark];
      contents.add_vector(coefficients, cells_of(svm, landmark, undo, first));
    }
    contents.counts[own] = count;
    earlier_pairs += coefficients.size() - own;
  }
}

Contents from_support_vectors(const Model& model, const KernelSvm& svm, const Context& context) {
  const std::size_t classes = class_count(model);
  const std::size_t first = first_index(model.schema());
  const Unscaling undo = unscaling_of(model, svm.kernel.kind);
  Contents contents = {
      .kernel = svm.kernel, .counts = svm.support_counts, .intercepts = svm.intercepts};
  contents.kernel.gamma = svm.kernel.gamma / undo.divisor / undo.divisor;
  if (undo.divisor != 1 && svm.kernel.gamma > 0 && !std::isnormal(contents.kernel.gamma)) {
    fail(
        "gamma is out of range in the units of the raw columns; scale the data beforehand, and "
        "train with `scale=\"none\"`");
  }
  if (svm.has_landmarks) {
    add_landmarks(svm, undo, first, classes, contents, context);
    return contents;
  }
  std::size_t start = 0;
  if (svm.support_counts.size() == 2) {  // The class of positive values comes first.
    start = svm.support_counts[0];
    std::swap(contents.counts[0], contents.counts[1]);
  }
  const std::size_t count = svm.support.size();
  std::vector<double> coefficients(classes - 1);
  for (std::size_t place = 0; place < count; ++place) {
    context.throw_if_cancelled();
    const std::size_t vector = (start + place) % count;
    for (std::size_t other = 0; other < coefficients.size(); ++other)
      coefficients[other] = svm.coefficients[(other * count) + vector];
    contents.add_vector(coefficients, cells_of(svm, vector, undo, first));
  }
  return contents;
}

/// Completes the contents of a model with one function for each pair.
Contents with_decision_rule(Contents contents, const Model& model, const model::SvmModel& svm) {
  const std::size_t classes = class_count(model);
  double& intercept = contents.intercepts.front();
  if (model.task() == Task::outliers) {
    // The next double keeps a row on the boundary an inlier.
    intercept = std::nextafter(intercept, std::numeric_limits<double>::max());
  }
  if (model.task() != Task::classify) return contents;
  for (std::size_t label = 0; label < classes; ++label)
    contents.classes.push_back(classes == 2 ? 1 - label : label);
  contents.calibration = svm.calibration();
  if (contents.calibration.size() == 1) {
    // With the model's own boundary at zero, svm-predict gives its classes without -b 1.
    Sigmoid& sigmoid = contents.calibration.front();
    const double boundary = model.parts().rule.boundary(/*has_probabilities=*/true);
    intercept += (std::exchange(sigmoid.offset, boundary) - boundary) / sigmoid.slope;
  } else if (model.threshold()) {
    intercept -= model.parts().rule.boundary(/*has_probabilities=*/false);
  }
  return contents;
}

/// LIBSVM's labels are 32-bit integers. Any others are numbered, with a warning.
std::vector<int> label_numbers(std::span<const std::string> labels, const Context& context) {
  std::vector<int> numbers;
  for (const std::string& label : labels) {
    const auto value = data::label_value(label);
    if (value && *value == std::floor(*value) && *value >= std::numeric_limits<int>::min() &&
        *value <= std::numeric_limits<int>::max()) {
      numbers.push_back(static_cast<int>(*value));
    }
  }
  if (std::set(numbers.begin(), numbers.end()).size() == labels.size()) return numbers;
  numbers.clear();
  std::string key;
  for (const std::string& label : labels) {
    if (numbers.size() < most_listed) {
      key +=
          fmt::format("{}{} for {}", key.empty() ? "" : ", ", numbers.size(), text::quote(label));
    }
    numbers.push_back(static_cast<int>(numbers.size()));
  }
  if (labels.size() > most_listed) key += ", and so on in the model's order of classes";
  context.warn("LIBSVM's labels are 32-bit integers, so svm-predict gives " + key);
  return numbers;
}

std::string index_key(const Schema& schema) {
  std::string key;
  std::size_t index = first_index(schema);
  for (const Feature& feature : schema.features) {
    for (std::size_t part = 0; part < indices_taken(feature); ++part, ++index) {
      if (index > most_listed) return key + ", and so on in the order that show lists";
      key += fmt::format("{}{} for {}", key.empty() ? "" : ", ", index, text::quote(feature.name));
      if (!feature.categories.empty()) {
        const std::string& category = feature.categories[part];
        key += " = " + (category.empty() ? "missing" : text::quote(category));
      }
    }
  }
  return key;
}

std::string_view counted_in(const Notation& notation) {
  if (notation.meaning == Meaning::date) return "days since 1970-01-01 UTC";
  if (notation.meaning == Meaning::time) return "hours";
  if (!notation.levels.empty()) return "the place of its level, counted from 0";
  return notation.unit == "%" ? "a fraction, so 0.5 for 50%" : "";
}

void warn_of_notations(const Schema& schema, const Context& context) {
  for (const Feature& feature : schema.features) {
    if (const std::string_view unit = counted_in(feature.notation); !unit.empty()) {
      context.warn(fmt::format("the export reads numbers only; give it the column {} as {}",
                               text::quote(feature.name), unit));
    }
  }
}

/// Says what svm-predict needs of the rows, where that is not the data as training read it.
void warn_of_rows(const Model& model, Kernel kernel, const Context& context) {
  const Schema& schema = model.schema();
  if (kernel == Kernel::precomputed) {
    context.warn(
        "svm-predict reads a precomputed kernel by position: begin each row with 0:1, and give "
        "every training row's value from index 1, zeros too");
  } else if (!schema.features.empty()) {
    context.warn(
        "a LIBSVM file has no names, so give svm-predict index " + index_key(schema) +
        (data::has_categories(schema) ? "; a category is 1 if the row has it, and else 0" : ""));
  } else if (schema.format != Format::libsvm) {
    context.warn("give svm-predict the first column as index 1, not 0");
  } else if (kernel == Kernel::rbf && model.training().has_value()) {
    context.warn(fmt::format(
        "svm-predict counts a value outside the indices {} to {} of training, which this model "
        "ignores; remove any such values",
        schema.first_index, schema.first_index + schema.width - 1));
  }
  if (imputes(model)) {
    context.warn(
        "svm-predict takes an absent value for 0, where this model fills in the training mean; "
        "fill in any missing values first, with those that the format json lists");
  }
}

void warn_of_votes(const Model& model, const model::SvmModel& svm, const Context& context) {
  if (model.threshold() && model.has_probabilities()) {
    context.warn(
        "run svm-predict without -b 1 for the model's labels; with it, it gives the model's "
        "probabilities but the likelier class");
  }
  if (model.labels().size() <= 2) return;
  if (!model.costs().empty())
    fail<ParameterError>("a LIBSVM file cannot hold the costs of over two classes; export as c");
  if (svm.scheme() == model::Multiclass::one_vs_rest) {
    if (!model.has_probabilities()) return;
    context.warn(
        "LIBSVM has no probabilities of one class against the rest, so the file gives the most "
        "probable class alone; export as c for the probabilities");
  } else if (model.has_probabilities()) {
    context.warn(
        "run svm-predict with -b 1 for the most probable class; it estimates the probabilities "
        "to about 0.005, so a near tie can go the other way");
  } else if (svm.breaks_ties()) {
    context.warn(
        "LIBSVM has no break_ties, so svm-predict gives a tied vote to the first class; train "
        "without break_ties, or export as c");
  }
}

std::string kernel_lines(const KernelFunction& kernel) {
  const Kernel kind = kernel.kind;
  std::string text =
      fmt::format("kernel_type {}\n", model::libsvm_kernels.at(static_cast<std::size_t>(kind)));
  if (kind == Kernel::linear || kind == Kernel::precomputed) return text;
  if (kind == Kernel::poly) text += fmt::format("degree {}\n", kernel.degree);
  text += fmt::format("gamma {}\n", exact(kernel.gamma));
  return kind == Kernel::rbf ? text : text + fmt::format("coef0 {}\n", exact(kernel.coef0));
}

std::string_view svm_type(const Model& model) {
  if (model.task() == Task::outliers) return "one_class";
  const bool has_nu = summarise(model).nu.has_value();
  if (model.task() == Task::regress) return has_nu ? "nu_svr" : "epsilon_svr";
  return has_nu ? "nu_svc" : "c_svc";
}

/// Nothing if there are no items.
template <class Item, class Spell>
std::string line_of(std::string key, const std::vector<Item>& items, const Spell& spelled) {
  if (items.empty()) return "";
  for (const Item& item : items) key.append(" ").append(spelled(item));
  return key + "\n";
}

void check_width(const Schema& schema) {
  if (std::cmp_greater(data::encoded_width(schema) - 1,
                       std::numeric_limits<int>::max() - first_index(schema))) {
    fail<ParameterError>("the model has more columns than LIBSVM can number; renumber them");
  }
}

std::string file_text(const Contents& contents, const Model& model, const model::SvmModel& svm,
                      const Context& context) {
  warn_of_rows(model, contents.kernel.kind, context);
  warn_of_votes(model, svm, context);

  std::string text = fmt::format("svm_type {}\n{}nr_class {}\ntotal_sv {}\n", svm_type(model),
                                 kernel_lines(contents.kernel),
                                 std::max<std::size_t>(contents.classes.size(), 2), contents.total);
  text += line_of("rho", contents.intercepts, [](double intercept) { return exact(-intercept); });
  if (model.task() == Task::classify) {
    const std::vector<int> numbers = label_numbers(model.labels(), context);
    text += line_of("label", contents.classes,
                    [&](std::size_t label) { return std::to_string(numbers[label]); });
    text += line_of("probA", contents.calibration, [](Sigmoid each) { return exact(-each.slope); });
    text +=
        line_of("probB", contents.calibration, [](Sigmoid each) { return exact(-each.offset); });
    text +=
        line_of("nr_sv", contents.counts, [](std::size_t each) { return std::to_string(each); });
  }
  warn_of_notations(model.schema(), context);
  return text + "SV\n" + contents.vectors;
}

}  // namespace

std::string to_libsvm(const Model& model, const model::KernelModel& svm, const Context& context) {
  check_width(model.schema());
  Contents pairs = svm.is_linear() ? from_pair_equations(model)
                                   : from_support_vectors(model, svm.svm(), context);
  return file_text(with_decision_rule(std::move(pairs), model, svm), model, svm, context);
}

std::string to_libsvm(const Model& model, const model::LinearModel& svm, const Context& context) {
  check_width(model.schema());
  const Contents contents = class_count(model) > 2
                                ? from_rest_equations(model, svm)
                                : with_decision_rule(from_pair_equations(model), model, svm);
  return file_text(contents, model, svm, context);
}

}  // namespace hingewood::exporting
