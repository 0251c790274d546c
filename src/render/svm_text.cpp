#include "render/svm_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hingewood/explain.hpp"
#include "model/parts.hpp"

namespace hingewood::render {
namespace {

constexpr std::size_t most_equations = 10;
constexpr std::size_t most_terms = 200;

std::string formula(const KernelFunction& kernel) {
  const std::string affine = fmt::format("{:.6g} x.y {} {:.6g}", kernel.gamma,
                                         kernel.coef0 < 0 ? '-' : '+', std::abs(kernel.coef0));
  if (kernel.kind == Kernel::precomputed) return "precomputed";
  if (kernel.kind == Kernel::linear) return "linear, x.y";
  if (kernel.kind == Kernel::poly) return fmt::format("poly, ({})^{}", affine, kernel.degree);
  if (kernel.kind == Kernel::sigmoid) return fmt::format("sigmoid, tanh({})", affine);
  return fmt::format("rbf, exp(-{:.6g} |x - y|^2)", kernel.gamma);
}

std::string contrast_name(const Model& model, Contrast contrast) {
  return fmt::format(
      "{} against {}", model.labels()[contrast.positive],
      contrast.negative == Contrast::rest ? "the rest" : model.labels()[contrast.negative]);
}

/// What 1 / |w| is measured in.
std::string_view margin_unit(const Model& model) {
  if (linear_equations(model).empty()) return "in the kernel's feature space";
  return model.parts().preparation.divisors.empty() ? "in the columns' own units"
                                                    : "on the scaled columns";
}

std::string margin_listing(const Model& model, std::span<const Contrast> contrasts) {
  TextRows rows = {{"Function", "Margin", "On the margin", "Inside it", "Wrong side"}};
  for (std::size_t index = 0; index < contrasts.size(); ++index) {
    const FitReport& report = model.reports()[index];
    rows.push_back({contrast_name(model, contrasts[index]), fmt::format("{:.6g}", report.margin),
                    with_commas(report.counts.on_margin), with_commas(report.counts.inside),
                    with_commas(report.counts.wrong_side)});
  }
  return listing(rows, 1) +
         fmt::format(
             "A margin is the distance from the boundary to each edge of the street, {}.\n"
             "The counts are of training rows.\n",
             margin_unit(model));
}

std::string support_listing(const Model& model, const ExpansionSummary& svm) {
  const auto weights = model.class_weights();
  const bool weighted = std::ranges::any_of(weights, [](double weight) { return weight != 1; });
  if (svm.has_landmarks && !weighted) return "";
  TextRows rows = {{"Class"}};
  if (!svm.has_landmarks) rows.back().emplace_back("Support vectors");
  rows.back().emplace_back(weighted ? "Class weight" : "");
  for (std::size_t index = 0; index < model.labels().size(); ++index) {
    rows.push_back({model.labels()[index]});
    if (!svm.has_landmarks) rows.back().push_back(with_commas(svm.by_class[index]));
    rows.back().push_back(weighted ? fmt::format("{:.4g}", weights[index]) : "");
  }
  return listing(rows, 1);
}

std::string term_name(const Term& term, const Schema& schema) {
  if (schema.features.empty()) return column_name(schema, term.column);
  const Feature& feature = schema.features[term.column];
  if (const std::string unit = term_unit(term, schema); !unit.empty())
    return fmt::format("{} ({})", feature.name, unit);
  if (!term.category) return feature.name;
  const std::string& category = feature.categories[*term.category];
  if (feature.is_text()) return fmt::format("[tf-idf of {} in {}]", category, feature.name);
  return fmt::format("[{} is {}]", feature.name, category.empty() ? "missing" : category);
}

std::string equation_text(Equation equation, const Schema& schema) {
  // Of thousands of words, the first in the alphabet would tell nothing.
  std::ranges::stable_sort(equation.terms, std::greater(), [&](const Term& term) {
    return term.category && schema.features[term.column].is_text() ? std::abs(term.weight)
                                                                   : HUGE_VAL;
  });
  std::string text = fmt::format("  {:.7g}\n", equation.intercept);
  const std::size_t shown = std::min(equation.terms.size(), most_terms);
  for (const Term& term : std::span(equation.terms).first(shown)) {
    text += fmt::format("  {} {:.7g} * {}\n", term.weight < 0 ? '-' : '+', std::abs(term.weight),
                        printable(term_name(term, schema)));
  }
  if (shown == equation.terms.size()) return text;
  return text + fmt::format("  and {} more terms; --json lists them all\n",
                            with_commas(equation.terms.size() - shown));
}

std::string equation_listing(const Model& model, std::span<const Contrast> contrasts) {
  const std::vector<Equation> equations = linear_equations(model);
  if (equations.size() > most_equations) return "\n--json gives the equations\n";
  std::string text;
  for (std::size_t index = 0; index < equations.size(); ++index) {
    std::string subject = model.task() == Task::regress ? "Prediction" : "Decision value";
    if (model.has_log_target()) subject = "The prediction's natural logarithm";
    if (!contrasts.empty()) subject += " for " + contrast_name(model, contrasts[index]);
    text += fmt::format("\n{} =\n{}", printable(subject),
                        equation_text(equations[index], model.schema()));
  }
  if (!equations.empty() && !model.parts().preparation.divisors.empty())
    text +=
        "The weights are for the columns' own units, with the scaling undone. Their sizes do not "
        "compare.\n";
  return text;
}

}  // namespace

std::string term_unit(const Term& term, const Schema& schema) {
  if (schema.features.empty() || term.category) return "";
  const Notation& notation = schema.features[term.column].notation;
  if (notation.meaning == Meaning::date) return "days since 1970-01-01";
  if (notation.meaning == Meaning::time) return "hours";
  if (!notation.levels.empty()) return "levels above " + notation.levels.front();
  return notation.unit == "%" ? "1 for 100%" : notation.unit;
}

TextRows svm_summary(const Model& model, const Summary& summary) {
  TextRows rows;
  if (const auto& svm = summary.expansion) {
    rows.push_back({"Kernel", formula(svm->kernel) + (model.parts().preparation.divisors.empty()
                                                          ? ""
                                                          : ", on the scaled columns")});
    const std::string count = with_commas(svm->vectors);
    if (svm->has_landmarks) {
      rows.push_back({"Landmarks", count + "; the model is approximate, and the objective and gap "
                                           "are the approximate problem's"});
    } else {
      rows.push_back({"Support vectors", count});
    }
    if (svm->cells > 0) {
      rows.push_back({"Cells", with_commas(svm->cells) +
                                   "; the model is approximate: the objective is the sum of the "
                                   "cells', and the gap is the worst cell's"});
    }
  }
  if (summary.fit) {
    const FitReport& report = *summary.fit;
    rows.push_back({"Objective", fmt::format("{:.7g}, relative duality gap {:.1e}, {}",
                                             report.objective, summary.duality_gap(),
                                             report.converged ? "converged" : "not converged")});
  }
  return rows;
}

TextRows svm_details(const Model& model, const Summary& summary) {
  TextRows rows;
  if (model.reports().size() > 1) return rows;
  // A linear function's intercept is in its equation, in other units.
  if (summary.expansion && summary.expansion->kernel.kind != Kernel::linear &&
      !summary.intercepts.empty()) {
    rows.push_back({"Intercept", fmt::format("{:.6g}, added to the sum over the kernel's values",
                                             summary.intercepts.front())});
  }
  if (!model.has_decisions()) return rows;
  if (model.task() == Task::outliers) rows.push_back({"Decision value", "0 or more means inlier"});
  if (model.task() != Task::classify) return rows;
  rows.push_back({"Decision value", "positive means " + model.labels()[1]});
  if (!summary.has_margins) return rows;
  const FitReport& report = model.reports().front();
  rows.push_back({"Margin", fmt::format("{:.6g} to each side of the boundary, {}", report.margin,
                                        margin_unit(model))});
  rows.push_back(
      {"Training rows",
       fmt::format("{} on the margin, {} inside it, {} on the wrong side",
                   with_commas(report.counts.on_margin), with_commas(report.counts.inside),
                   with_commas(report.counts.wrong_side))});
  return rows;
}

std::string svm_listings(const Model& model, const Summary& summary) {
  const std::vector<Contrast> contrasts = model.contrasts();
  std::string text =
      contrasts.size() > 1 && summary.has_margins ? margin_listing(model, contrasts) : "";
  if (summary.expansion && !contrasts.empty()) {
    text += support_listing(model, *summary.expansion);
  }
  return text + equation_listing(model, contrasts);
}

}  // namespace hingewood::render
