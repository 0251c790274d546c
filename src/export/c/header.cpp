#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "export/c/code.hpp"
#include "export/c/writer.hpp"
#include "export/formats.hpp"
#include "hingewood/version.hpp"
#include "text/messages.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::exporting {
namespace {

void check_name(std::string_view name) {
  const auto is_letter = [](char letter) {
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
  };
  const auto is_allowed = [&](char letter) {
    return is_letter(letter) || letter == '_' || (letter >= '0' && letter <= '9');
  };
  if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    fail<ParameterError>("name is {}; it must be an ASCII letter and then letters, digits or _",
                         text::quote(name));
  }
}

/// It holds no text of the user's, which could end the comment.
void write_usage(const Model& model, bool accepts_missing, CWriter& out) {
  out.code(
      fmt::format("/* A model from Hingewood {}, in C99. Link with the maths library (-lm).\n\n"
                  "   A row is $_COLUMNS doubles, in the order of training. NAN is missing.\n",
                  version()));
  const auto line = [&](std::string_view call, std::string_view meaning) {
    out.code(fmt::format("\n   {}\n     {}", call, meaning));
  };
  if (!model.schema().features.empty()) {
    line("const char *@_column_name(size_t column)", "The name of a cell of the row.");
    line("double @_cell(size_t column, const char *text)",
         "The cell for any column's text in UTF-8, or infinity if it cannot be read. A date "
         "becomes\n"
         "     days since 1970-01-01 UTC, a time hours, and a percentage a fraction.");
  }
  if (data::has_categories(model.schema())) {
    line("double @_category(size_t column, const char *text)",
         "The cell for a category in UTF-8. NULL and \"\" are missing.");
  }
  if (model.task() == Task::regress) {
    line("double @_predict(const double *row)", "The value, or NAN for an unusable row.");
  } else {
    line("int @_predict(const double *row)", "The index of the label, or -1 for an unusable row.");
    line("const char *@_label(int index)", "The label, or NULL for -1.");
  }
  if (model.has_probabilities()) {
    line("int @_probabilities(const double *row, double *out)",
         "Writes $_CLASSES values. Returns 0 for an unusable row.");
  }
  if (model.has_decisions()) {
    line("int @_decisions(const double *row, double *out)",
         "Writes $_FUNCTIONS values. Returns 0 for an unusable row.");
  }
  out.code(fmt::format("\n\n   A row is unusable if a number is infinite{}. */\n\n",
                       accepts_missing ? "" : " or missing"));
}

void write_texts(const Model& model, CWriter& out) {
  const Schema& schema = model.schema();
  std::vector<std::string> names;
  std::vector<std::string> categories;
  std::vector<std::size_t> starts = {0};
  for (const Feature& feature : schema.features) {
    names.push_back(feature.name);
    categories.insert(categories.end(), feature.categories.begin(), feature.categories.end());
    starts.push_back(categories.size());
  }
  if (!names.empty()) {
    out.array(text_type, "column_names", names);
    out.code(c_code::names);
  }
  if (!categories.empty()) {
    out.array(text_type, "categories", categories);
    out.array("size_t", "category_starts", starts);
  }
  if (!names.empty()) write_cell_reader(schema, out);
  if (model.labels().empty()) return;
  out.array(text_type, "labels", model.labels());
  out.code(c_code::label);
  out.code(c_code::highest);
}

void write_probable_class(const Model& model, CWriter& out) {
  std::string choice = "@_highest(probabilities)";
  if (const auto threshold = model.threshold()) {
    const std::int32_t positive = model.positive_class().value_or(1);
    choice =
        fmt::format("(probabilities[{0}] >= {1} ? {0} : {2})", positive, *threshold, 1 - positive);
  } else if (!model.costs().empty()) {
    out.array("double", "costs", model.costs());
    out.code(c_code::cheapest);
    choice = "@_cheapest(probabilities)";
  }
  out.code(fmt::format(c_code::by_probability, choice));
}

std::string_view undoing(const Model& model) { return model.has_log_target() ? "exp" : ""; }

void write_trees(const Model& model, const model::TreesModel& trees, CWriter& out,
                 const Context& context) {
  std::vector<std::size_t> roots;
  std::vector<std::uint32_t> lists;
  // Every pure leaf of a class shares one of the first entries.
  std::vector<ClassShare> shares;
  for (std::uint32_t label = 0; label < model.labels().size(); ++label)
    shares.push_back({label, 1});

  out.code(c_code::node);
  out.open("struct @_node", "nodes");
  std::size_t nodes = 0;
  for (const Tree& tree : trees.trees()) {
    context.throw_if_cancelled();
    roots.push_back(std::exchange(nodes, nodes + tree.nodes.size()));
    const auto leaves = tree::leaf_shares(tree);
    for (const TreeNode& node : tree.nodes) {
      double number = 1;
      std::size_t link = 0;
      if (!node.is_leaf) {
        number = std::min(node.threshold, std::numeric_limits<double>::max());
        if (node.on_categories) number += static_cast<double>(lists.size());
        link = node.link;
      } else if (tree.class_count == 0) {
        number = tree.leaf_summaries[node.link].value;
      } else if (const auto own = leaves[node.link];
                 trees.votes_hard() || (own.size() == 1 && own.front().share == 1)) {
        link = tree::leading_label(own);
      } else {
        number = static_cast<double>(own.size());
        link = shares.size();
        shares.insert(shares.end(), own.begin(), own.end());
      }
      out.entry(fmt::format("{{{},{},{},{:d},{:d}}}", CWriter::literal(number),
                            node.is_leaf ? -1 : static_cast<int>(node.column), link,
                            bool{node.missing_left}, bool{node.on_categories}));
    }
    lists.insert(lists.end(), tree.category_lists.begin(), tree.category_lists.end());
  }
  if (shares.size() > std::numeric_limits<std::uint32_t>::max()) {
    fail<ParameterError>(
        "the leaves hold {} class shares, and a C header takes under 2^32; export fewer trees",
        shares.size());
  }
  out.close();
  out.array("size_t", "roots", roots);
  if (lists.empty()) lists = {0, 0};  // Or a compiler warns of a search that never runs.
  out.array("uint32_t", "category_lists", lists);
  out.code(c_code::walk);
  if (const auto& isolation = trees.forest().isolation) {
    const double usual = Isolation::usual_path(isolation->sample_size);
    out.define("FUNCTIONS", 1);
    out.code(
        fmt::format(c_code::tree_paths,
                    usual > 0 ? fmt::format("exp2(-path / {})", CWriter::literal(usual)) : "0.5",
                    CWriter::literal(isolation->offset)));
    out.code(fmt::format(c_code::choose, "values[0] >= 0"));
    return;
  }
  if (model.task() == Task::regress) {
    out.code(fmt::format(c_code::tree_mean, undoing(model)));
    return;
  }
  out.array("int32_t", "share_labels", shares, &ClassShare::label);
  out.array("double", "shares", shares, &ClassShare::share);
  out.code(c_code::tree_shares);
  write_probable_class(model, out);
}

void write_preparation(const Model& model, CWriter& out) {
  const data::Preparation& steps = model.parts().preparation;
  const bool encodes =
      std::ranges::count(model.schema().features, ColumnKind::categorical, &Feature::kind) > 0;
  std::string lines(encodes ? c_code::prepare_categories : "");
  const auto add = [&](std::string_view name, std::span<const double> values, const char* line) {
    if (values.empty()) return;
    out.array("double", name, values);
    lines += line;
  };
  add("fills", steps.fills, "    if (isnan(cell)) cell = @_fills[column];\n");
  if (!steps.ranks.empty()) {
    data::RankMap all;
    std::vector<std::size_t> starts = {0};
    for (const data::RankMap& map : steps.ranks) {
      all.values.insert(all.values.end(), map.values.begin(), map.values.end());
      all.scores.insert(all.scores.end(), map.scores.begin(), map.scores.end());
      starts.push_back(all.values.size());
    }
    out.array("size_t", "rank_starts", starts);
    out.array("double", "rank_values", all.values);
    add("rank_scores", all.scores, "    cell = @_rank(column, cell);\n");
    out.code(c_code::rank);
  }
  add("centers", steps.centers, "    cell -= @_centers[column];\n");
  add("divisors", steps.divisors, "    cell /= @_divisors[column];\n");
  out.code(c_code::prepare_opening);
  out.code(lines);
  out.code(c_code::prepare_closing);
}

void write_vectors(const Matrix& vectors, CWriter& out, const Context& context) {
  std::vector<std::size_t> columns;
  std::vector<std::size_t> starts = {0};
  out.open("double", "vectors");
  for (std::size_t row = 0; row < vectors.rows(); ++row) {
    context.throw_if_cancelled();
    vectors.for_each_stored(row, [&](std::size_t column, double value) {
      out.entry(CWriter::literal(value));
      if (vectors.is_sparse()) columns.push_back(column);
    });
    starts.push_back(columns.size());
  }
  out.close();
  if (!vectors.is_sparse()) return;
  out.array("size_t", "vector_columns", columns);
  out.array("size_t", "vector_starts", starts);
}

/// By vector, so that each kernel value serves all its functions.
void write_terms(const SvmFunctions& svm, CWriter& out) {
  using Term = SvmFunctions::Term;
  std::vector<std::size_t> starts(svm.vectors.rows() + 1);
  for (const Term& term : svm.terms) ++starts[term.vector + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  out.array("size_t", "term_starts", starts);
  out.array("uint32_t", "term_functions", svm.terms, &Term::function);
  out.array("double", "coefficients", svm.terms, &Term::weight);
  out.array("double", "intercepts", svm.cells ? svm.cells->intercepts : svm.fitted->intercepts());
}

void write_cells(const SvmFunctions::Cells& cells, CWriter& out) {
  using Node = svm::CellTree::Node;
  const std::vector<Node>& nodes = cells.tree->nodes;
  svm::Plane all;
  std::vector<std::size_t> starts = {0};
  for (const Node& node : nodes) {
    std::ranges::copy(node.plane.columns, std::back_inserter(all.columns));
    std::ranges::copy(node.plane.normal, std::back_inserter(all.normal));
    starts.push_back(all.columns.size());
  }
  out.code("\n");
  out.define("NODES", nodes.size());
  out.array("double", "reaches", nodes, &Node::reach);
  out.array("size_t", "rights", nodes, &Node::right);
  out.array("double", "plane_offsets", nodes, [](const Node& node) { return node.plane.offset; });
  out.array("size_t", "normal_starts", starts);
  out.array("size_t", "normal_columns", all.columns);
  out.array("double", "normals", all.normal);
  out.array("size_t", "cell_starts", cells.vector_starts);
}

void write_decisions(const SvmFunctions& svm, CWriter& out) {
  const KernelFunction kernel = svm.kernel.value_or(KernelFunction{.kind = Kernel::linear});
  const bool sparse = svm.vectors.is_sparse();
  const bool radial = kernel.kind == Kernel::rbf;
  if (radial) {
    out.code(sparse ? c_code::sparse_distance : c_code::dense_distance);
  } else {
    out.code(sparse ? c_code::sparse_product : c_code::dense_product);
  }
  out.code(c_code::decisions_opening);
  if (radial && sparse) out.code(c_code::find_nonzeros);
  std::string value =
      radial && sparse ? "@_measure(vector, cells, next)" : "@_measure(vector, cells)";
  const std::string gamma = CWriter::literal(kernel.gamma);
  const std::string inner =
      fmt::format("{} * {} + {}", gamma, value, CWriter::literal(kernel.coef0));
  if (radial) value = fmt::format("exp(-{} * {})", gamma, value);
  if (kernel.kind == Kernel::poly) value = fmt::format("pow({}, {})", inner, kernel.degree);
  if (kernel.kind == Kernel::sigmoid) value = fmt::format("tanh({})", inner);
  out.code(svm.cells ? fmt::format(c_code::cell_decisions_closing, value)
                     : fmt::format(c_code::decisions_closing, value));
}

void write_probabilities(const Model& model, const SvmFunctions& svm, CWriter& out) {
  const std::vector<Sigmoid>& calibration = svm.fitted->calibration();
  out.array("double", "slopes", calibration, &Sigmoid::slope);
  out.array("double", "offsets", calibration, &Sigmoid::offset);
  out.code(c_code::probabilities_opening);
  if (calibration.size() == 1) {
    out.code(c_code::two_classes);
  } else {
    out.code(svm.fitted->scheme() == model::Multiclass::one_vs_one ? c_code::coupled_pairs
                                                                   : c_code::against_rest);
  }
  out.code(c_code::probabilities_closing);
  write_probable_class(model, out);
}

void write_rule(const Model& model, const SvmFunctions& svm, CWriter& out) {
  const auto choose = [&](std::string_view choice) {
    out.code(fmt::format(c_code::choose, choice));
  };
  const model::DecisionRule& rule = model.parts().rule;
  switch (svm.rule) {
    case SvmOutput::value:
      return out.code(fmt::format(c_code::value, undoing(model)));
    case SvmOutput::inlier:
      return choose("values[0] >= 0");
    case SvmOutput::sign:
      return choose(fmt::format("values[0] {} {}", rule.includes_boundary() ? ">=" : ">",
                                CWriter::literal(rule.boundary(/*has_probabilities=*/false))));
    case SvmOutput::highest:
      return choose("@_highest(values)");
    case SvmOutput::votes:
    case SvmOutput::scores:
      out.code(c_code::elect);
      return choose(svm.rule == SvmOutput::scores ? "@_elect(values, 1)" : "@_elect(values, 0)");
    case SvmOutput::probability:
      return write_probabilities(model, svm, out);
  }
}

void warn_of_stack(const SvmFunctions& svm, std::size_t classes, const Context& context) {
  constexpr std::size_t most_bytes = 1 << 18;
  const bool couples =
      svm.rule == SvmOutput::probability && svm.fitted->scheme() == model::Multiclass::one_vs_one;
  const std::size_t bytes =
      sizeof(double) * ((svm.vectors.columns() * (svm.vectors.is_sparse() ? 2 : 1)) +
                        svm.fitted->reports().size() + (couples ? 2 * classes * classes : 0));
  if (bytes <= most_bytes) return;
  context.warn(
      fmt::format("a prediction takes up to {} kB of stack; where that is too much, define "
                  "the header's SCRATCH macro as static",
                  bytes / 1000));
}

/// Writes what every header starts with. The kind's own `count` of parts is defined as `macro`.
CWriter begin_header(const Model& model, std::string_view name, bool accepts_missing,
                     std::string_view macro, std::size_t count) {
  check_name(name);
  CWriter out(name);
  write_usage(model, accepts_missing, out);
  out.code(c_code::opening);
  out.code("\n");
  out.define("COLUMNS", model.schema().width);
  if (!model.labels().empty()) out.define("CLASSES", model.labels().size());
  out.define(macro, count);
  write_texts(model, out);
  return out;
}

}  // namespace

std::string to_c(const Model& model, const SvmFunctions& svm, std::string_view name,
                 const Context& context) {
  CWriter out = begin_header(model, name, imputes(model), "FUNCTIONS", model.reports().size());
  warn_of_stack(svm, model.labels().size(), context);
  out.code("\n");
  out.define("WIDTH", svm.vectors.columns());
  out.define("VECTORS", svm.vectors.rows());
  write_preparation(model, out);
  write_vectors(svm.vectors, out, context);
  write_terms(svm, out);
  if (svm.cells) write_cells(*svm.cells, out);
  write_decisions(svm, out);
  write_rule(model, svm, out);
  return std::move(out).finish();
}

std::string to_c(const Model& model, const model::TreesModel& trees, std::string_view name,
                 const Context& context) {
  CWriter out = begin_header(model, name, /*accepts_missing=*/true, "TREES", trees.trees().size());
  write_trees(model, trees, out, context);
  return std::move(out).finish();
}

std::string blend_to_c(const Model& model, std::span<const std::string> members,
                       std::string_view name) {
  CWriter out = begin_header(
      model, name,
      model.schema().format == Format::columns || model.schema().format == Format::array, "MEMBERS",
      members.size());
  const bool regresses = model.task() == Task::regress;
  const auto fitted = model.members();
  std::string terms;
  for (std::size_t index = 0; index < members.size(); ++index) {
    out.verbatim(members[index]);
    if (index > 0) terms += regresses ? " +\n    " : " &&\n    ";
    const std::string weight = CWriter::literal(fitted[index].first);
    terms += regresses ? fmt::format("{} * @_{}_predict(row)", weight, index)
                       : fmt::format("@_{}_probabilities(row, own) && @_add({}, own, out)", index,
                                     weight);
  }
  if (regresses) {
    out.code(fmt::format(c_code::blend_value, undoing(model), terms));
  } else {
    out.code(fmt::format(c_code::blend_probabilities, terms));
    write_probable_class(model, out);
  }
  return std::move(out).finish();
}

}  // namespace hingewood::exporting
