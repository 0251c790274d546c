
#include "bindings.hpp"
#include "convert.hpp"

namespace hingewood::python {

void bind_params(nb::module_& module) {
  nb::class_<BoxedParams>(module, "Params")
      .def("__init__",
           [](BoxedParams* self, std::string_view model) {
             new (self) BoxedParams{default_params(model)};
           })
      .def_prop_ro("model", [](const BoxedParams& self) { return model_name(self.value); })
      .def(
          "set",
          [](BoxedParams& self, std::string_view name, const ParamValue& value) {
            set_param(self.value, name, value);
          },
          nb::arg("name"), nb::arg("value").none())
      .def("values", [](const BoxedParams& self) {
        nb::dict values;
        for (const ParamInfo& info : describe_params(self.value)) {
          values[info.name.c_str()] = nb::cast(info.value);
        }
        return values;
      });
}

}  // namespace hingewood::python
