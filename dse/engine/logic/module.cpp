#include "engine/logic/module.hpp"

namespace pqdse::logic {

Module::Module(uint32_t rows) : Arithmetic(rows) {
  section(add_section("control"));
  reset = input("reset", 1)[0];
}

uint32_t Module::add_section(std::string_view title) {
  sections.push_back(keep_text(title));
  return sections.size() - 1;
}

BitView Module::input(std::string_view name, size_t width, Operands causes) {
  Cell& cell = declare(Kind::Input, width, keep_text(name));
  connect(cell, causes);
  return inputs.emplace_back(Port{cell.origin.name.stem, cell.bits}).bits;
}

BitView Module::drive(Cell& target, BitView value, Bit enable, Reset resets) {
  const Bit clears = resets == Reset::Yes ? reset : 0;
  connect(target, {BitView(&enable, 1), value, BitView(&clears, 1)});
  return target.bits;
}

void Module::drive_on_advance(Cell& target, BitView value, Bit enable, Reset resets) {
  waiting_.push_back({&target, keep(value), enable, resets});
}

BitView Module::delayed(Name name, BitView value, Bit enable) {
  const uint32_t found = delayed_.find_or_add(mix(enable, value), waiting_.size(), [&](uint32_t other) {
    return waiting_[other].enable == enable && waiting_[other].value == value;
  });
  if (found == waiting_.size()) drive_on_advance(add_register(name, value.size()), value, enable);
  ++waiting_[found].target->askers;
  return waiting_[found].target->bits;
}

void Module::connect_advance(Bit advance) {
  for (const Waiting& each : waiting_) {
    section(each.target->origin.section, "enable");
    drive(*each.target, each.value, all({each.enable, advance}), each.resets);
  }
}

}  // namespace pqdse::logic
