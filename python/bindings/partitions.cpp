#include "hingewood/detail/partitions.hpp"

#include "bindings.hpp"
#include "convert.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

using namespace nb::literals;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::vector<std::string> copies_of(const std::vector<nb::bytes>& messages) {
  std::vector<std::string> copies;
  copies.reserve(messages.size());
  for (const nb::bytes& message : messages) copies.emplace_back(view_of(message));
  return copies;
}

nb::bytes to_bytes(const std::string& message) { return nb::bytes(message.data(), message.size()); }

void bind_plan(nb::module_& module) {
  module.def("check_partitioned", [](const BoxedParams& params, std::string_view task) {
    check_partitioned(params.value, parse_task(task));
  });
  module.def("summarise_partition",
             [](const Examples& partition, const BoxedParams& params, Job& job) {
               return to_bytes(job.call(summarise_partition, partition, params.value));
             });
  module.def("merge_summaries", [](const std::vector<nb::bytes>& summaries) {
    return to_bytes(merge_summaries(copies_of(summaries)));
  });
  nb::class_<PartitionPlan>(module, "Plan")
      .def(
          "__init__",
          [](PartitionPlan* self, const nb::bytes& summary, const BoxedParams& params,
             const Classes* classes, Job& job) {
            const auto bytes = view_of(summary);
            new (self) PartitionPlan(job.run([&](const Context& context) {
              return PartitionPlan(bytes, params.value, classes == nullptr ? Classes{} : *classes,
                                   context);
            }));
          },
          "summary"_a, "params"_a, "classes"_a.none(), "job"_a);
}

void bind_basis(nb::module_& module) {
  module.def("sample_partition",
             [](const PartitionPlan& plan, const Examples& partition, std::size_t index, Job& job) {
               return to_bytes(job.call(sample_partition, plan, partition, index));
             });
  module.def("merge_samples", [](const PartitionPlan& plan, const std::vector<nb::bytes>& samples) {
    return to_bytes(merge_samples(plan, copies_of(samples)));
  });
  module.def("choose_basis", [](const PartitionPlan& plan, const nb::bytes& sample, Job& job) {
    return to_bytes(job.call(choose_basis, plan, view_of(sample)));
  });
}

void bind_rounds(nb::module_& module) {
  nb::class_<SvmPartition>(module, "SvmPartition")
      .def("__init__",
           [](SvmPartition* self, const PartitionPlan& plan, const Examples& partition,
              std::size_t index, const nb::bytes& basis, double cache_share, Job& job) {
             const auto bytes = view_of(basis);
             new (self) SvmPartition(job.run([&](const Context& context) {
               return SvmPartition(plan, partition, index, bytes, cache_share, context);
             }));
           })
      .def("answer", [](const SvmPartition& self, const InputVector<double>& question, Job& job) {
        return to_array(job.run(
            [&](const Context& context) { return self.answer(to_span(question), context); }));
      });
  nb::class_<SvmRounds>(module, "SvmRounds")
      .def(
          "__init__",
          [](SvmRounds* self, const PartitionPlan& plan, const nb::bytes& basis, const Model* start,
             Job& job) {
            const auto bytes = view_of(basis);
            new (self) SvmRounds(job.run(
                [&](const Context& context) { return SvmRounds(plan, bytes, start, context); }));
          },
          "plan"_a, "basis"_a, "start"_a.none(), "job"_a)
      .def_prop_ro("is_done", &SvmRounds::is_done)
      .def_prop_ro("progress", &SvmRounds::progress)
      .def("question", [](const SvmRounds& self) { return to_array(self.question()); })
      .def("tell",
           [](SvmRounds& self, const InputVector<double>& answers, Job& job) {
             job.run([&](const Context&) { self.tell(to_span(answers)); }, Length::brief);
           })
      .def("finish", [](SvmRounds& self, Job& job) {
        return job.run([&](const Context& context) { return self.finish(context); });
      });
}

void bind_cells(nb::module_& module) {
  module.def("route_partition",
             [](const PartitionPlan& plan, const Examples& partition, std::size_t index,
                const nb::bytes& basis, std::size_t groups, Job& job) {
               nb::list pieces;
               for (const std::string& piece :
                    job.call(route_partition, plan, partition, index, view_of(basis), groups))
                 pieces.append(to_bytes(piece));
               return pieces;
             });
  module.def("fit_group", [](const PartitionPlan& plan, const nb::bytes& basis,
                             const std::vector<nb::bytes>& pieces, std::size_t group,
                             std::size_t groups, double time_limit, Job& job) {
    return to_bytes(
        job.call(fit_group, plan, view_of(basis), copies_of(pieces), group, groups, time_limit));
  });
  module.def("join_groups", [](const PartitionPlan& plan, const nb::bytes& basis,
                               const std::vector<nb::bytes>& groups, Job& job) {
    return job.call(join_groups, plan, view_of(basis), copies_of(groups));
  });
}

void bind_ranges(nb::module_& module) {
  module.def("grow_trees",
             [](const PartitionPlan& plan, const Examples& rows, std::size_t begin, std::size_t end,
                Job& job) { return to_bytes(job.call(grow_trees, plan, rows, begin, end)); });
  module.def(
      "join_trees",
      [](const PartitionPlan& plan, const std::vector<nb::bytes>& ranges, const Examples* whole,
         Job& job) { return job.call(join_trees, plan, copies_of(ranges), whole); },
      "plan"_a, "ranges"_a, "whole"_a.none(), "job"_a);
}

}  // namespace

void bind_partitions(nb::module_& module) {
  bind_plan(module);
  bind_basis(module);
  bind_rounds(module);
  bind_cells(module);
  bind_ranges(module);
}

}  // namespace hingewood::python
