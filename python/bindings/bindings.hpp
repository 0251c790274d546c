#pragma once

#include <nanobind/nanobind.h>

namespace hingewood::python {

void bind_job(nanobind::module_& module);
void bind_params(nanobind::module_& module);
void bind_table(nanobind::module_& module);
void bind_tuning(nanobind::module_& module);
void bind_svm(nanobind::module_& module);
void bind_model(nanobind::module_& module);
void bind_few_rows(nanobind::module_& module);
void bind_explain(nanobind::module_& module);
void bind_commands(nanobind::module_& module);
void bind_report(nanobind::module_& module);
void bind_trees(nanobind::module_& module);
void bind_training(nanobind::module_& module);
void bind_cross_fit(nanobind::module_& module);
void bind_partitions(nanobind::module_& module);

}  // namespace hingewood::python
