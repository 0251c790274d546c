#include "hingewood/partitions.hpp"

#include "bindings.hpp"
#include "convert.hpp"
#include "job.hpp"
#include "params.hpp"

namespace hingewood::python {
namespace {

using namespace nb::literals;

/// Python's name for the `Examples` of one partition.
struct Partition {
  Examples examples;
};

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::vector<std::string> copies_of(const std::vector<nb::bytes>& messages) {
  std::vector<std::string> copies;
  copies.reserve(messages.size());
  for (const nb::bytes& message : messages) copies.emplace_back(view_of(message));
  return copies;
}

nb::bytes to_bytes(const std::string& message) { return nb::bytes(message.data(), message.size()); }

void bind_plan(nb::module_& module) {
  nb::class_<Partition>(module, "Partition")
      .def(
          "__init__",
          [](Partition* self, const Table& table, const Classes* classes,
             const InputVector<double>& values, const InputVector<double>& weights,
             std::vector<std::string> categorical) {
            new (self) Partition{{table, classes == nullptr ? Task::regress : Task::classify,
                                  classes == nullptr ? Classes{} : *classes, to_vector(values),
                                  to_vector(weights), std::move(categorical)}};
          },
          "table"_a, "classes"_a.none(), "values"_a, "weights"_a, "categorical"_a);
  module.def("check_partitioned", [](const BoxedParams& params, std::string_view task) {
    check_partitioned(params.value, parse_task(task));
  });
  module.def("survey_partition",
             [](const Partition& partition, const BoxedParams& params, Job& job) {
               return to_bytes(job.run([&](const Context& context) {
                 return survey_partition(partition.examples, params.value, context);
               }));
             });
  module.def("merge_surveys", [](const std::vector<nb::bytes>& surveys) {
    return to_bytes(merge_surveys(copies_of(surveys)));
  });
  nb::class_<PartitionPlan>(module, "Plan")
      .def(
          "__init__",
          [](PartitionPlan* self, const nb::bytes& survey, const BoxedParams& params,
             const Classes* classes, Job& job) {
            const auto bytes = view_of(survey);
            new (self) PartitionPlan(job.run([&](const Context& context) {
              return PartitionPlan(bytes, params.value, classes == nullptr ? Classes{} : *classes,
                                   context);
            }));
          },
          "survey"_a, "params"_a, "classes"_a.none(), "job"_a);
}

void bind_basis(nb::module_& module) {
  module.def("sample_partition", [](const PartitionPlan& plan, const Partition& partition,
                                    std::size_t index, Job& job) {
    return to_bytes(job.run([&](const Context& context) {
      return sample_partition(plan, partition.examples, index, context);
    }));
  });
  module.def("merge_samples", [](const PartitionPlan& plan, const std::vector<nb::bytes>& samples) {
    return to_bytes(merge_samples(plan, copies_of(samples)));
  });
  module.def("choose_basis", [](const PartitionPlan& plan, const nb::bytes& sample, Job& job) {
    const auto bytes = view_of(sample);
    return to_bytes(
        job.run([&](const Context& context) { return choose_basis(plan, bytes, context); }));
  });
}

void bind_rounds(nb::module_& module) {
  nb::class_<SvmPartition>(module, "SvmPartition")
      .def("__init__",
           [](SvmPartition* self, const PartitionPlan& plan, const Partition& partition,
              std::size_t index, const nb::bytes& basis, double cache_share, Job& job) {
             const auto bytes = view_of(basis);
             new (self) SvmPartition(job.run([&](const Context& context) {
               return SvmPartition(plan, partition.examples, index, bytes, cache_share, context);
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

void bind_ranges(nb::module_& module) {
  module.def("grow_trees", [](const PartitionPlan& plan, const Partition& rows, std::size_t begin,
                              std::size_t end, Job& job) {
    return to_bytes(job.run([&](const Context& context) {
      return grow_trees(plan, rows.examples, begin, end, context);
    }));
  });
  module.def(
      "join_trees",
      [](const PartitionPlan& plan, const std::vector<nb::bytes>& ranges, const Partition* whole,
         Job& job) {
        const auto copies = copies_of(ranges);
        return job.run([&](const Context& context) {
          return join_trees(plan, copies, whole == nullptr ? nullptr : &whole->examples, context);
        });
      },
      "plan"_a, "ranges"_a, "whole"_a.none(), "job"_a);
}

}  // namespace

void bind_partitions(nb::module_& module) {
  bind_plan(module);
  bind_basis(module);
  bind_rounds(module);
  bind_ranges(module);
}

}  // namespace hingewood::python
