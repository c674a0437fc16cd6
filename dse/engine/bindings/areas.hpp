// This folder and bindings.cpp are all that knows Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

// Each exposes Bound::name under the same name.
#define FIELD(name) def_ro(#name, &Bound::name)
#define SETTING(name) .def_rw(#name, &Bound::name)
#define VALUE(name) .value(#name, Bound::name)

namespace pqdse {

namespace nb = nanobind;
using namespace nb::literals;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void bind_program(nb::module_& module);
void bind_dataflow(nb::module_& module);
void bind_replay(nb::module_& module);
void bind_logic(nb::module_& module);
void bind_compiler(nb::module_& module);
void bind_masking(nb::module_& module);

}  // namespace pqdse
