#include "model/svm/target_scale.hpp"

#include "data/target_spread.hpp"

namespace hingewood::model {
namespace {

void settle(AutoNumber& number, double unit) {
  if (!number.is_given()) number = number * unit;
}

}  // namespace

SvmParams with_target_scale(SvmParams params, Task task, const data::Targets& targets) {
  if (task == Task::classify && !params.nu) settle(params.C, 1);
  if (task != Task::regress || (params.C.is_given() && (params.nu || params.epsilon.is_given())))
    return params;
  const data::TargetSpread target = data::target_spread(targets);
  settle(params.C, target.spread);
  if (!params.nu) settle(params.epsilon, target.deviation);
  return params;
}

LinearParams with_target_scale(LinearParams params, Task task, const data::Targets& targets) {
  if (params.C.is_given()) return params;
  // A squared loss has the unit of the penalty, so its C has none.
  const bool has_unit = task == Task::regress && params.loss != Loss::squared_epsilon_insensitive;
  settle(params.C, has_unit ? data::target_spread(targets).spread : 1);
  return params;
}

}  // namespace hingewood::model
