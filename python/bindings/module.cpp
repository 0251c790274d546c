#include <exception>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/context.hpp"
#include "hingewood/error.hpp"
#include "hingewood/version.hpp"

namespace hingewood::python {
namespace {

template <class Kind>
nb::handle bind_error(nb::module_& module, const char* name, nb::handle base, const char* help) {
  const std::string full_name = std::string("hingewood.") + name;
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), help, base.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Kind& error) {
          PyErr_SetObject(static_cast<PyObject*>(python_type), to_str(error.what()).ptr());
        }
      },
      type);
  return type;
}

void bind_all(nb::module_& module) {
  // Models that a daemon thread or a traceback still holds at exit are not leaks worth a message.
  nb::set_leak_warnings(false);

  // The translator that is registered last is tried first.
  const auto error = bind_error<Error>(module, "Error", PyExc_ValueError, "Bad data or model.");
  bind_error<ParameterError>(module, "ParameterError", error, "An unknown or invalid parameter.");

  module.def("version", &version);
  module.def("simd_target", &simd_target, "The instruction set in use on this CPU.");
  module.def("default_thread_count", &default_thread_count);
  bind_job(module);
  bind_params(module);
  bind_table(module);
  bind_svm(module);
  bind_model(module);
  bind_tuning(module);
  bind_few_rows(module);
  bind_explain(module);
  bind_report(module);
  bind_trees(module);
  bind_training(module);
  bind_commands(module);
  bind_cross_fit(module);
  bind_partitions(module);
}

}  // namespace
}  // namespace hingewood::python

// threadpoolctl tells this module from others of its name by this symbol.
extern "C" NB_EXPORT void hingewood_module() {}

NB_MODULE(_core, module) { hingewood::python::bind_all(module); }
