#include "model/task.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "data/spelling.hpp"

namespace hingewood {
namespace {

constexpr std::array<std::string_view, 4> task_names = {"auto", "classify", "regress", "outliers"};

}  // namespace

std::string_view task_name(Task task) { return task_names.at(static_cast<std::size_t>(task)); }

Task parse_task(std::string_view name) {
  const auto* match = std::ranges::find(task_names, name);
  if (match == task_names.end()) {
    fail<ParameterError>("task is {}; it must be auto, classify, regress or outliers", quote(name));
  }
  return static_cast<Task>(match - task_names.begin());
}

Task infer_task(const Classes& target) {
  constexpr std::size_t few_classes = 20;
  const std::size_t count = target.labels.size();
  const bool numeric = target.kind == LabelKind::integer || target.kind == LabelKind::real;
  if (!numeric || count <= 2) return Task::classify;
  const auto value = [](const std::string& label) { return parse_cell(label).value_or(0); };
  const auto whole = [&](const std::string& label) { return std::fmod(value(label), 1) == 0; };
  if (!std::ranges::all_of(target.labels, whole)) return Task::regress;
  if (count <= few_classes) return Task::classify;
  // Up to half of the codes may be unused, as in a sample of data with many classes.
  const bool codes = value(target.labels.front()) >= 0 && value(target.labels.front()) <= 1 &&
                     value(target.labels.back()) <= 2 * static_cast<double>(count);
  return codes && target.codes.size() >= 2 * count ? Task::classify : Task::regress;
}

}  // namespace hingewood
