#include "engine/static/analysis.hpp"

#include <utility>

#include "engine/logic/identifiers.hpp"
#include "engine/logic/operators.hpp"

namespace pqdse::compiler {
namespace {

// The operands whose pointers an instruction hands on.
View<Operand> passed_on(const Instruction& instruction) {
  const View<Operand> operands = instruction.operands;
  switch (instruction.opcode) {
    case Opcode::Address:
    case Opcode::BitCast:
      return operands.first(1);
    case Opcode::Select:
      return operands.from(1);
    case Opcode::Phi:
      return operands;
    default:
      return {};
  }
}

void unite(std::vector<uint32_t>& ascending, const std::vector<uint32_t>& more) {
  for (const uint32_t each : more) {
    const auto at = std::lower_bound(ascending.begin(), ascending.end(), each);
    if (at == ascending.end() || *at != each) ascending.insert(at, each);
  }
}

// Further than any array is long.
bool is_far(const Code& code, uint64_t offset) { return std::min(offset, -offset) >> (code.offset_bits - 2); }

}  // namespace

void Pointees::add(const Pointees& other) {
  unite(arrays, other.arrays);
  unite(windows, other.windows);
  null |= other.null;
  anywhere |= other.anywhere;
  strays |= other.strays;
  low_bits |= other.low_bits;
}

Analysis::Analysis(const Program& program)
    : calls(program),
      code(calls.linked()),
      parameters(code.top.parameters),
      fixed_offsets(parameters.size()),
      has_window_(parameters.size()) {
  for (const Window& window : program.windows) {
    if (window.parameter == kNone) continue;
    has_window_.at(window.parameter) = true;
    if (window.offset != kNone) fixed_offsets[window.parameter] = window.offset + window.before;
  }
  for (const Array& array : code.arrays) symbols.push_back(array.name);
  symbols = identifiers(symbols);
  find_pointees();
  find_accesses();
  if (can_see_strays()) code.follow_strays();
  find_live_values();
  count_uses();
}

Pointees Analysis::sources(const Operand& operand) const {
  if (operand.kind == OperandKind::Instruction) return pointees[operand.index];
  if (operand.kind == OperandKind::Constant) return {{}, true, false};
  if (operand.kind == OperandKind::Array)
    return {.arrays = {operand.index},
            .strays = is_far(code, operand.constant),
            .low_bits = operand.constant,
            .windows = windows_behind(operand.index, kNone)};
  const uint32_t array = parameters.at(operand.index).array;
  if (array == kNone) return {.arrays = {}, .anywhere = true};
  Pointees found{.arrays = {array},
                 .strays = !has_window_[operand.index],
                 .windows = windows_behind(array, operand.index)};
  // The driver refuses a call whose pointers are not aligned to their own words.
  for (const uint32_t window : found.windows) found.low_bits |= code.program.windows[window].word_bytes;
  found.low_bits = fixed_offsets[operand.index].value_or(found.low_bits);
  return found;
}

// A parameter's own, or a global's. A pointer with none, such as an end, may be into any of its array's.
std::vector<uint32_t> Analysis::windows_behind(uint32_t array, uint32_t parameter) const {
  const bool any = parameter != kNone && !has_window_[parameter];
  std::vector<uint32_t> found;
  for (uint32_t number = 0; number < code.program.windows.size(); ++number) {
    const Window& window = code.program.windows[number];
    if (window.array == array && (any || window.parameter == parameter)) found.push_back(number);
  }
  return found;
}

void Analysis::step(Pointees& pointer, const Instruction& address) const {
  for (const Operand& index : View<Operand>(address.operands).from(1)) {
    uint64_t multiple = 1;
    if (index.kind == OperandKind::Constant) {
      multiple = least(resize(constant(index.constant, index.width), kPointerBits, true));
    } else if (index.kind == OperandKind::Instruction) {
      multiple = ~code.instructions[index.index].known_zero;
    }
    pointer.low_bits |= multiple * index.scale;
    pointer.strays |= index.kind != OperandKind::Constant || is_far(code, multiple * index.scale);
  }
}

void Analysis::find_pointees() {
  pointees.resize(code.instructions.size());
  Pointees in_memory;  // all the pointers that are stored
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = 0; index < pointees.size(); ++index) {
      const Instruction& instruction = code.instructions[index];
      Pointees found;
      for (const Operand& operand : passed_on(instruction)) found.add(sources(operand));
      if (instruction.opcode == Opcode::Address) {
        step(found, instruction);
      } else if (instruction.opcode == Opcode::Alloca && instruction.array != kNone) {
        found.arrays = {instruction.array};
      } else if (!instruction.pointees.empty()) {
        found.add(
            {instruction.pointees, true, false, in_memory.strays, in_memory.low_bits, in_memory.windows});
      } else if (instruction.opcode == Opcode::Store && !sources(instruction.operands[0]).arrays.empty()) {
        in_memory.add(found = sources(instruction.operands[0]));
      } else if (passed_on(instruction).empty()) {
        found.anywhere = true;
      }
      changed |= found != pointees[index];
      pointees[index] = std::move(found);
    }
  }
}

// An access that is proved needs only the low bits of its pointer. A check or a comparison needs them all.
bool Analysis::can_see_strays() const {
  for (const Instruction& instruction : code.instructions) {
    if (is_memory(instruction.opcode)) {
      for (const uint32_t array : sources(instruction.operands.back()).arrays) {
        if (!instruction.in_bounds && code.arrays[array].assumption != kNone) return true;
      }
    } else if (passed_on(instruction).empty()) {
      for (const Operand& operand : instruction.operands) {
        if (const Pointees found = sources(operand); found.strays && !found.arrays.empty()) return true;
      }
    }
  }
  return false;
}

void Analysis::find_accesses() {
  reached_.resize(code.instructions.size());
  access_grain.resize(code.arrays.size());
  stored.resize(code.arrays.size());
  for (size_t index = 0; index < reached_.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    if (!is_memory(instruction.opcode)) continue;
    Pointees& reached = reached_[index] = sources(instruction.operands.back());
    // A callee's pointer may lead to more than it follows, if it is told to do nothing.
    if (calls.order.size() > 1) {
      std::erase_if(reached.arrays,
                    [&](uint32_t each) { return !View<uint32_t>(instruction.arrays).contains(each); });
      std::erase_if(reached.windows, [&](uint32_t each) {
        return !View<uint32_t>(reached.arrays).contains(code.program.windows[each].array);
      });
    }
    Pointees touched = reached;
    if (instruction.array != kNone) touched.add({{instruction.array}});
    for (const uint32_t window : touched.windows) touched.low_bits |= code.program.windows[window].word_bytes;
    for (const uint32_t array : touched.arrays) {
      const uint64_t sizes = access_grain[array] | std::max(instruction.width / 8, 1U) | touched.low_bits;
      access_grain[array] = sizes & -sizes;
      if (instruction.opcode == Opcode::Store) stored[array] = true;
    }
  }
}

void Analysis::check() const {
  if (!code.program.obstacles.empty()) throw InputError(code.program.obstacles[0]);
  uint32_t widest = code.top.result_width;
  for (const Parameter& parameter : parameters) widest = std::max(widest, parameter.width);
  if (widest > kRegisterBits) {
    code.refuse(0, code.top.name + " takes or returns more than " + std::to_string(kRegisterBits) +
                       " bits by value, which no register of a static design holds. Pass a pointer.");
  }
  for (uint32_t index = 0; index < code.instructions.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    if (is_floating(instruction.opcode))
      code.refuse(index, "a static schedule has no floating point. Use schedule: dataflow.");
    if (instruction.opcode == Opcode::Return && instruction.operands.size() > 1)
      code.refuse(index, "a static design cannot return a struct. Write it through a pointer.");
    const auto is_private = [&](uint32_t array) {
      return code.arrays[array].kind == ArrayKind::Local || code.arrays[array].internal;
    };
    const std::vector<uint32_t>& reached = reached_[index].arrays;
    const bool stores_pointer = instruction.opcode == Opcode::Store && !pointees[index].arrays.empty();
    if (reached_[index].anywhere ||
        (stores_pointer && !std::all_of(reached.begin(), reached.end(), is_private))) {
      code.refuse(index,
                  "a static schedule cannot follow a pointer that is kept in the caller's memory or made "
                  "from an integer. "
                  "Pass each array as an argument, or use schedule: dataflow.");
    }
  }
}

void Analysis::find_live_values() {
  const size_t blocks = code.blocks.size();
  std::vector<std::vector<uint32_t>> before(blocks), users(code.instructions.size());
  for (uint32_t block = 0; block < blocks; ++block) {
    for (const uint32_t target : code.targets(block)) before[target].push_back(block);
    if (calls.callee(block) != kNone) before[calls.continuation(block)].push_back(block);
  }
  phis.resize(blocks);
  for (uint32_t index = 0; index < users.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    const bool is_phi = instruction.opcode == Opcode::Phi;
    if (is_phi) phis[instruction.block].push_back(index);
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == OperandKind::Instruction)
        users[operand.index].push_back(is_phi ? operand.block : instruction.block);
    }
  }
  live_in.resize(blocks);
  for (uint32_t index = 0; index < users.size(); ++index) {
    for (std::vector<uint32_t>& pending = users[index]; !pending.empty();) {
      const uint32_t block = pending.back();
      pending.pop_back();
      std::vector<uint32_t>& live = live_in[block];
      if (block == code.instructions[index].block || (!live.empty() && live.back() == index)) continue;
      live.push_back(index);
      // After a call, the result comes from the callee and all else from before the call.
      for (const uint32_t earlier : before[block]) {
        if (code.blocks[earlier].function == code.function_of(index)) pending.push_back(earlier);
      }
    }
  }
}

void Analysis::count_uses() {
  std::vector<uint32_t> direct(code.instructions.size());
  for (const Instruction& instruction : code.instructions) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == OperandKind::Instruction && instruction.opcode != Opcode::Phi)
        ++direct[operand.index];
    }
  }
  uses = direct;
  for (const std::vector<uint32_t>& in_block : phis) {
    for (const uint32_t phi : in_block) {
      for (const Operand& operand : code.instructions[phi].operands) {
        if (operand.kind == OperandKind::Instruction) uses[operand.index] += direct[phi];
      }
    }
  }
}

}  // namespace pqdse::compiler
