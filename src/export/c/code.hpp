#pragma once

#include <string_view>

/// The fixed parts of an exported header. `@` stands for its name, and `$` for that in capitals.
namespace hingewood::exporting::c_code {

inline constexpr std::string_view opening = R"(#ifndef $_HINGEWOOD_H
#define $_HINGEWOOD_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Missing values are NaN, so compile without -ffast-math and -ffinite-math-only."
#endif

/* Define it as static to keep working arrays off the stack; calls must then not overlap. */
#ifndef $_SCRATCH
#define $_SCRATCH
#endif
)";

inline constexpr std::string_view names = R"(
static inline const char *@_column_name(size_t column) { return @_column_names[column]; }
)";

inline constexpr std::string_view highest = R"(
static inline int @_highest(const double *scores) {
  int best = 0;
  for (int label = 1; label < $_CLASSES; ++label) {
    if (scores[label] > scores[best]) best = label;
  }
  return best;
}
)";

inline constexpr std::string_view label = R"(
static inline const char *@_label(int index) { return index < 0 ? NULL : @_labels[index]; }
)";

inline constexpr std::string_view by_probability = R"(
static inline int @_predict(const double *row) {{
  $_SCRATCH double probabilities[$_CLASSES];
  return @_probabilities(row, probabilities) ? {} : -1;
}}
)";

inline constexpr std::string_view cheapest = R"(
static inline int @_cheapest(double *probabilities) {
  for (size_t label = 0; label < $_CLASSES; ++label) probabilities[label] *= @_costs[label];
  return @_highest(probabilities);
}
)";

// Trees

inline constexpr std::string_view node = R"(
/* A left child follows its parent. For a split on categories, number is where their list starts.
   A leaf's column is -1. Its number is its value, or else how many shares it has from link on. */
struct @_node {
  double number;
  int32_t column;
  uint32_t link;
  unsigned char missing_left, on_categories;
};
)";

inline constexpr std::string_view walk = R"(
static inline int @_is_listed(size_t list, double code) {
  size_t low = list + 1, high = low + @_category_lists[list];
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (@_category_lists[middle] == code) return 1;
    if (code < @_category_lists[middle]) high = middle; else low = middle + 1;
  }
  return 0;
}

static inline const struct @_node *@_leaf(size_t tree, const double *row) {
  const struct @_node *root = @_nodes + @_roots[tree], *node = root;
  while (node->column >= 0) {
    const double cell = row[node->column];
    int left = node->missing_left;
    if (!isnan(cell)) {
      left = node->on_categories ? @_is_listed((size_t)node->number, cell) != left
                                 : cell <= node->number;
    }
    node = left ? node + 1 : root + node->link;
  }
  return node;
}

static inline int @_is_usable(const double *row) {
  for (size_t column = 0; column < $_COLUMNS; ++column) {
    if (isinf(row[column])) return 0;
  }
  return 1;
}
)";

/// Here and in `value`, the argument is the function that undoes a transform of the target, if any.
inline constexpr std::string_view tree_mean = R"(
static inline double @_predict(const double *row) {{
  double sum = 0;
  if (!@_is_usable(row)) return NAN;
  for (size_t tree = 0; tree < $_TREES; ++tree) sum += @_leaf(tree, row)->number;
  return {}(sum / $_TREES);
}}
)";

/// Its arguments are the anomaly score of `path`, and the offset.
inline constexpr std::string_view tree_paths = R"(
static inline int @_decisions(const double *row, double *out) {{
  double path = 0;
  if (!@_is_usable(row)) return 0;
  for (size_t tree = 0; tree < $_TREES; ++tree) path += @_leaf(tree, row)->number;
  path /= $_TREES;
  *out = -{} - {};
  return 1;
}}
)";

inline constexpr std::string_view tree_shares = R"(
static inline int @_probabilities(const double *row, double *out) {
  if (!@_is_usable(row)) return 0;
  for (int label = 0; label < $_CLASSES; ++label) out[label] = 0;
  for (size_t tree = 0; tree < $_TREES; ++tree) {
    const struct @_node *leaf = @_leaf(tree, row);
    for (size_t entry = leaf->link; entry < leaf->link + (size_t)leaf->number; ++entry) {
      out[@_share_labels[entry]] += @_shares[entry];
    }
  }
  for (int label = 0; label < $_CLASSES; ++label) out[label] /= $_TREES;
  return 1;
}
)";

// SVMs

inline constexpr std::string_view rank = R"(
static inline double @_rank(size_t column, double cell) {
  size_t knot = @_rank_starts[column];
  const size_t last = @_rank_starts[column + 1] - 1;
  const double *x = @_rank_values, *y = @_rank_scores;
  if (!isfinite(cell)) return cell;
  if (cell <= x[knot]) return y[knot];
  if (cell >= x[last]) return y[last];
  while (x[knot + 1] <= cell) ++knot;
  return y[knot] + (y[knot + 1] - y[knot]) * ((cell / 2 - x[knot] / 2) / (x[knot + 1] / 2 - x[knot] / 2));
}
)";

/// Its argument adds each member's part.
inline constexpr std::string_view blend_probabilities = R"(
static inline int @_add(double weight, const double *own, double *out) {{
  for (int label = 0; label < $_CLASSES; ++label) out[label] += weight * own[label];
  return 1;
}}

static inline int @_probabilities(const double *row, double *out) {{
  $_SCRATCH double own[$_CLASSES];
  for (int label = 0; label < $_CLASSES; ++label) out[label] = 0;
  return {};
}}
)";

inline constexpr std::string_view blend_value = R"(
static inline double @_predict(const double *row) {{
  return {}({});
}}
)";

inline constexpr std::string_view prepare_opening = R"(
static inline int @_prepare(const double *row, double *out) {
  for (size_t column = 0; column < $_COLUMNS; ++column) {
    double cell = row[column];
)";

inline constexpr std::string_view prepare_categories =
    R"(    const size_t first = @_category_starts[column];
    const size_t count = @_category_starts[column + 1] - first;
    if (count > 0) {
      if (isnan(cell)) cell = @_categories[first][0] == '\0' ? 0 : -1;
      for (size_t code = 0; code < count; ++code) *out++ = cell == (double)code;
      continue;
    }
)";

inline constexpr std::string_view prepare_closing = R"(    if (!isfinite(cell)) return 0;
    *out++ = cell;
  }
  return 1;
}
)";

inline constexpr std::string_view dense_product = R"(
static inline double @_measure(size_t vector, const double *cells) {
  double sum = 0;
  for (size_t column = 0; column < $_WIDTH; ++column) {
    sum += @_vectors[vector * $_WIDTH + column] * cells[column];
  }
  return sum;
}
)";

inline constexpr std::string_view sparse_product = R"(
static inline double @_measure(size_t vector, const double *cells) {
  double sum = 0;
  for (size_t entry = @_vector_starts[vector]; entry < @_vector_starts[vector + 1]; ++entry) {
    sum += @_vectors[entry] * cells[@_vector_columns[entry]];
  }
  return sum;
}
)";

inline constexpr std::string_view dense_distance = R"(
static inline double @_measure(size_t vector, const double *cells) {
  double sum = 0;
  for (size_t column = 0; column < $_WIDTH; ++column) {
    const double difference = @_vectors[vector * $_WIDTH + column] - cells[column];
    sum += difference * difference;
  }
  return sum;
}
)";

inline constexpr std::string_view sparse_distance = R"(
/* next holds, for each column, the first from there on in which the row is not zero. */
static inline double @_measure(size_t vector, const double *cells, const size_t *next) {
  double sum = 0;
  size_t own = next[0];
  for (size_t entry = @_vector_starts[vector]; entry < @_vector_starts[vector + 1]; ++entry) {
    const size_t column = @_vector_columns[entry];
    const double difference = @_vectors[entry] - cells[column];
    for (; own < column; own = next[own + 1]) sum += cells[own] * cells[own];
    own = next[column + 1];
    sum += difference * difference;
  }
  for (; own < $_WIDTH; own = next[own + 1]) sum += cells[own] * cells[own];
  return sum;
}
)";

inline constexpr std::string_view decisions_opening = R"(
static inline int @_decisions(const double *row, double *out) {
  $_SCRATCH double cells[$_WIDTH];
  if (!@_prepare(row, cells)) return 0;
)";

inline constexpr std::string_view find_nonzeros = R"(  $_SCRATCH size_t next[$_WIDTH + 1];
  next[$_WIDTH] = $_WIDTH;
  for (size_t column = $_WIDTH; column-- > 0;) {
    next[column] = cells[column] != 0 ? column : next[column + 1];
  }
)";

/// Its argument is the kernel's value.
inline constexpr std::string_view decisions_closing =
    R"(  for (size_t index = 0; index < $_FUNCTIONS; ++index) out[index] = @_intercepts[index];
  for (size_t vector = 0; vector != $_VECTORS; ++vector) {{
    const double kernel = {};
    for (size_t term = @_term_starts[vector]; term < @_term_starts[vector + 1]; ++term) {{
      out[@_term_functions[term]] += @_coefficients[term] * kernel;
    }}
  }}
  for (size_t index = 0; index < $_FUNCTIONS; ++index) {{
    if (!isfinite(out[index])) return 0;
  }}
  return 1;
}}
)";

/// The same for a model with cells.
inline constexpr std::string_view cell_decisions_closing =
    R"(  /* The row's distance from each node, which is infinite beyond the reach of its parent. */
  $_SCRATCH double distances[$_NODES];
  double total = 0;
  for (size_t index = 0; index < $_FUNCTIONS; ++index) out[index] = 0;
  for (size_t node = 0; node < $_NODES; ++node) distances[node] = node == 0 ? 0 : INFINITY;
  for (size_t node = 0, leaves = 0; node < $_NODES; ++node) {{
    const size_t right = @_rights[node];
    const double weight = 1 - distances[node] / @_reaches[node];
    leaves += right == 0;
    if (!(weight > 0)) continue;
    if (right != 0) {{
      double side = -@_plane_offsets[node];
      for (size_t entry = @_normal_starts[node]; entry < @_normal_starts[node + 1]; ++entry) {{
        side += @_normals[entry] * cells[@_normal_columns[entry]];
      }}
      distances[right] = hypot(distances[node], fmin(side, 0));
      distances[node + 1] = hypot(distances[node], fmax(side, 0));
      continue;
    }}
    total += weight;
    for (size_t index = 0; index < $_FUNCTIONS; ++index) {{
      out[index] += weight * @_intercepts[(leaves - 1) * $_FUNCTIONS + index];
    }}
    for (size_t vector = @_cell_starts[leaves - 1]; vector < @_cell_starts[leaves]; ++vector) {{
      const double kernel = weight * {};
      for (size_t term = @_term_starts[vector]; term < @_term_starts[vector + 1]; ++term) {{
        out[@_term_functions[term]] += @_coefficients[term] * kernel;
      }}
    }}
  }}
  for (size_t index = 0; index < $_FUNCTIONS; ++index) {{
    if (!isfinite(out[index] /= total)) return 0;
  }}
  return 1;
}}
)";

inline constexpr std::string_view value = R"(
static inline double @_predict(const double *row) {{
  double value;
  return @_decisions(row, &value) ? {}(value) : NAN;
}}
)";

/// Its argument is the choice.
inline constexpr std::string_view choose = R"(
static inline int @_predict(const double *row) {{
  $_SCRATCH double values[$_FUNCTIONS];
  if (!@_decisions(row, values)) return -1;
  return {};
}}
)";

inline constexpr std::string_view elect = R"(
static inline int @_elect(const double *values, int break_ties) {
  $_SCRATCH double votes[$_CLASSES], sums[$_CLASSES];
  for (int label = 0; label < $_CLASSES; ++label) votes[label] = sums[label] = 0;
  for (int first = 0; first < $_CLASSES; ++first) {
    for (int second = first + 1; second < $_CLASSES; ++second, ++values) {
      ++votes[*values > 0 ? first : second];
      sums[first] += *values;
      sums[second] -= *values;
    }
  }
  for (int label = 0; break_ties && label < $_CLASSES; ++label) {
    votes[label] += sums[label] / (3 * (fabs(sums[label]) + 1));
  }
  return @_highest(votes);
}
)";

inline constexpr std::string_view probabilities_opening = R"(
static inline int @_probabilities(const double *row, double *out) {
  $_SCRATCH double odds[$_FUNCTIONS];
  double total = 0;
  if (!@_decisions(row, odds)) return 0;
  for (size_t index = 0; index < $_FUNCTIONS; ++index) {
    odds[index] = fmin(fmax(@_slopes[index] * odds[index] + @_offsets[index], -1e300), 1e300);
  }
)";

inline constexpr std::string_view two_classes = R"(  out[0] = 1 / (1 + exp(odds[0]));
  out[1] = 1 / (1 + exp(-odds[0]));
)";

inline constexpr std::string_view against_rest =
    R"(  /* In logarithms, since far from the data every class's chance may underflow. */
  for (int label = 0; label < $_CLASSES; ++label) {
    odds[label] = fmin(odds[label], 0) - log1p(exp(-fabs(odds[label])));
  }
  const double largest = odds[@_highest(odds)];
  for (int label = 0; label < $_CLASSES; ++label) out[label] = exp(odds[label] - largest);
)";

inline constexpr std::string_view coupled_pairs =
    R"(  /* Wu, Lin and Weng's second method, among the classes that are not sure to lose a pair. */
  $_SCRATCH double chances[$_CLASSES][$_CLASSES], cells[$_CLASSES][$_CLASSES + 1];
  $_SCRATCH int kept[$_CLASSES];
  int count = 0;
  for (int first = 0, pair = 0; first < $_CLASSES; ++first) {
    int possible = 1;
    chances[first][first] = 1;
    for (int second = first + 1; second < $_CLASSES; ++second, ++pair) {
      chances[first][second] = 1 / (1 + exp(-odds[pair]));
      chances[second][first] = 1 / (1 + exp(odds[pair]));
    }
    for (int other = 0; other < $_CLASSES; ++other) possible &= chances[first][other] > 0;
    if (possible) kept[count++] = first;
    out[first] = 0;
  }
  if (count == 0) {
    for (; count < $_CLASSES; ++count) kept[count] = count;
  }
  for (int own = 0; own < count; ++own) {
    cells[own][own] = cells[own][count] = 1;
    for (int other = 0; other < count; ++other) {
      const double losing = chances[kept[other]][kept[own]];
      if (other == own) continue;
      cells[own][own] += losing * losing;
      cells[own][other] = 1 - losing * chances[kept[own]][kept[other]];
    }
  }
  for (int pivot = 0; pivot < count; ++pivot) {
    for (int own = 0; own < count; ++own) {
      const double factor = own == pivot ? 0 : cells[own][pivot] / cells[pivot][pivot];
      for (int other = pivot; other <= count; ++other) {
        cells[own][other] -= factor * cells[pivot][other];
      }
    }
  }
  for (int own = 0; own < count; ++own) {
    out[kept[own]] = fmax(cells[own][count] / cells[own][own], 1e-16);
  }
)";

inline constexpr std::string_view probabilities_closing =
    R"(  for (int label = 0; label < $_CLASSES; ++label) total += out[label];
  for (int label = 0; label < $_CLASSES; ++label) out[label] /= total;
  return 1;
}
)";

}  // namespace hingewood::exporting::c_code
