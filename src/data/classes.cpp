#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "core/parse_number.hpp"
#include "data/cells/category_coder.hpp"
#include "data/spelling.hpp"
#include "hingewood/schema.hpp"

namespace hingewood {
namespace {

/// A category that some row has.
struct Label {
  std::string_view text;
  std::optional<long double> value;
  std::size_t code;
  std::size_t appearance;
};

std::vector<Label> used_labels(const Column& column) {
  std::vector<Label> labels;
  std::vector<bool> seen(column.categories().size());
  for (const std::int32_t signed_code : column.codes()) {
    const auto code = static_cast<std::size_t>(signed_code);
    if (signed_code == Column::missing_code || seen[code]) continue;
    seen[code] = true;
    const std::string& text = column.categories()[code];
    if (!text.empty()) labels.push_back({text, data::label_value(text), code, labels.size()});
  }
  return labels;
}

LabelKind kind_of(std::span<const std::string> labels, bool numeric) {
  if (numeric) {
    const auto whole = [](std::string_view text) {
      return parse_number<std::int64_t>(text).has_value();
    };
    return std::ranges::all_of(labels, whole) ? LabelKind::integer : LabelKind::real;
  }
  const bool boolean = labels.size() == 2 && data::equal_ignoring_case(labels[0], "false") &&
                       data::equal_ignoring_case(labels[1], "true");
  return boolean ? LabelKind::boolean : LabelKind::text;
}

}  // namespace

Classes find_classes(const Column& target) {
  const Column column = data::as_categorical(target);
  std::vector<Label> labels = used_labels(column);
  const bool numeric =
      std::ranges::all_of(labels, [](const Label& label) { return label.value.has_value(); });
  const auto before = [numeric](const Label& left, const Label& right) {
    return numeric ? left.value < right.value : left.text < right.text;
  };
  std::ranges::sort(labels, [&](const Label& left, const Label& right) {
    return before(left, right) || (!before(right, left) && left.appearance < right.appearance);
  });

  Classes classes;
  std::vector<std::int32_t> class_of(column.categories().size(), Column::missing_code);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (index == 0 || before(labels[index - 1], labels[index])) {
      classes.labels.emplace_back(labels[index].text);
    }
    class_of[labels[index].code] = static_cast<std::int32_t>(classes.labels.size() - 1);
  }
  classes.kind = kind_of(classes.labels, numeric);
  classes.codes.reserve(column.rows());
  for (const std::int32_t code : column.codes()) {
    classes.codes.push_back(code < 0 ? code : class_of[static_cast<std::size_t>(code)]);
  }
  return classes;
}

}  // namespace hingewood
