// The Python module. Each of its areas has a file in bindings/.
#include "engine/bindings/areas.hpp"
#include "engine/trace/error.hpp"
#include "engine/trace/trace.hpp"

namespace pqdse {

NB_MODULE(_engine, module) {
  nb::set_leak_warnings(false);  // the command exits without collecting its cycles
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InputError& error) {
      PyErr_SetString(nb::module_::import_("pqdse.base.errors").attr("InputError").ptr(), error.what());
    }
  });
  module.attr("NONE") = kNone;
  module.attr("MAX_OPERATIONS") = kMaxOperations;
  bind_program(module);
  bind_dataflow(module);
  bind_replay(module);
  bind_logic(module);
  bind_compiler(module);
  bind_masking(module);
}

}  // namespace pqdse
