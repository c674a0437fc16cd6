#include "engine/static/variables.hpp"

namespace pqdse::compiler {

bool fits_registers(const Memory& memory) {
  constexpr uint32_t kMaxWords = 256;
  return memory.kind == ArrayKind::Local && memory.alone && memory.words <= kMaxWords;
}

Variables::Variables(const Analysis& analysis, const Memories& memories, const Knowledge& known,
                     Lowered& lowered, Evaluator& evaluator)
    : analysis_(analysis),
      code_(analysis.code),
      memories_(memories),
      known_(known),
      lowered_(lowered),
      evaluator_(evaluator) {
  Key next = lowered.resuming + 1;
  for (uint32_t array = 0; array < memories.size(); ++array) {
    first_words_.push_back(next);
    if (fits_registers(memories[array])) next += memories[array].words;
    const bool is_file = known.files.contains(array);
    if (is_file) lowered.files.push_back({array, first_words_.back(), next});
    if (!known.in_registers[array] && !is_file) continue;
    const Value* blank = is_file ? nullptr : evaluator.plain(constant(0, memories[array].width()));
    for (Key key = first_words_.back(); key < next; ++key) initial_words.push_back({key, blank});
  }
  lowered.variables.resize(next);
  lowered.arguments.resize(analysis.parameters.size());
}

Cell& Variables::variable(Key key) {
  Cell*& cell = lowered_.variables[key];
  Arithmetic& logic = lowered_.logic;
  if (cell) return *cell;
  if (key < lowered_.result) {
    cell = &logic.declare(Kind::Variable, code_.instructions[key].width, code_.name_of(key));
  } else if (key == lowered_.result) {
    cell = &logic.declare(Kind::Variable, code_.top.result_width, "result");
  } else if (key == lowered_.resuming) {
    cell = &logic.declare(Kind::Variable, 1, "resuming");
  } else {
    const size_t array =
        std::upper_bound(first_words_.begin(), first_words_.end(), key) - first_words_.begin() - 1;
    const std::string name = memories_[array].name + std::to_string(key - first_words_[array]);
    cell = &logic.declare(Kind::Variable, memories_[array].width(), logic.keep_text(name));
  }
  return *cell;
}

const Value* Variables::read(Key key) {
  Bits bits = variable(key).bits;
  const auto& fixed = known_.fixed_bits;
  for (auto each = fixed.lower_bound({key, 0}); each != fixed.end() && each->first.first == key; ++each)
    bits[each->first.second] = each->second;
  if (key >= lowered_.result) return evaluator_.plain(bits);
  bits = narrow(bits, code_.instructions[key]);
  const Pointees& pointees = analysis_.pointees[key];
  if (!pointees.arrays.empty() && !pointees.null && !pointees.anywhere) {
    // The array's number needs no register if there is only one, and few bits otherwise.
    const Bits number = code_.pointer(pointees.arrays.back());
    const size_t kept = pointees.arrays.size() == 1 ? code_.pointer_bits : significant(number).size();
    const size_t end = std::min<size_t>(bits.size(), code_.follows_strays ? kLostBit : kPointerBits);
    for (size_t at = kept; at < end; ++at) bits[at] = number[at];
  }
  return evaluator_.plain(bits);
}

Bits Variables::argument(uint32_t position) {
  const Parameter& parameter = analysis_.parameters[position];
  if (const auto offset = analysis_.fixed_offsets[position]) return code_.pointer(parameter.array, *offset);
  const size_t size = parameter.array == kNone ? parameter.width : analysis_.offset_bits_of(position);
  Cell*& cell = lowered_.arguments[position];
  if (!cell) cell = &lowered_.logic.declare(Kind::Variable, size, parameter.name.c_str());
  if (parameter.array == kNone) return cell->bits;
  const Bits start = code_.pointer(parameter.array);
  const size_t width = code_.pointer_bits;
  return joined(lowered_.logic.sum({{start.first(width)}, {resize(cell->bits, width, true)}}, width),
                start.from(width));
}

const Value* Variables::given(const Operand& operand) {
  const uint64_t hash = mix(mix(operand.index + operand.width, operand.constant), 0);
  const uint32_t found = given_index_.find_or_add(hash, given_.size(), [&](uint32_t number) {
    const Operand& other = *given_[number].first;
    return other.kind == operand.kind && other.index == operand.index && other.constant == operand.constant &&
           other.width == operand.width;
  });
  if (found == given_.size()) {
    const Bits bits = operand.kind == OperandKind::Argument ? argument(operand.index)
                      : operand.kind == OperandKind::Array  ? code_.pointer(operand.index, operand.constant)
                                                            : constant(operand.constant, operand.width);
    given_.emplace_back(&operand, evaluator_.plain(bits));
  }
  return given_[found].second;
}

}  // namespace pqdse::compiler
