#include "engine/masking/linearity.hpp"

#include <set>
#include <utility>

#include "engine/masking/trial.hpp"

namespace pqdse::masking {
namespace {

// The driver works on residues in 32 bits, with a sign unless they wrap.
constexpr uint64_t kLargestModulus = uint64_t{1} << 31;
constexpr size_t kMaxCandidates = 64;

// What a value is modulo q, if nothing overflows. Where paths meet, the later of two holds.
enum class Form : uint8_t {
  Unknown,
  Zero,    // a multiple of q, however it was made: what a reduction adds
  Linear,  // a sum of secrets with public factors
  Packed,  // several of those, on their way from one array to another
  Other,
};

// What a constant may stand for. Where only the low bits of a sum matter, -q has lost its high ones.
std::vector<uint64_t> sizes_of(const Operand& constant) {
  std::vector<uint64_t> sizes;
  if (constant.kind != OperandKind::Constant) return sizes;
  sizes.push_back(constant.constant);
  for (uint32_t width = 8; width <= std::min(constant.width, 64U); width *= 2) {
    if (constant.constant >> (width - 1) == 1)
      sizes.push_back(-constant.constant & (UINT64_MAX >> (64 - width)));
  }
  return sizes;
}

class Forms {
 public:
  Forms(const Spread& spread, uint64_t modulus)
      : spread_(spread), code_(spread.code), modulus_(modulus), values_(code_.instructions.size()) {}

  // Whether only linear values are stored among the secrets, and some of them are not just zero.
  bool are_linear() {
    for (changed_ = true; std::exchange(changed_, false);) {
      for (uint32_t index = 0; index < values_.size(); ++index) raise(values_[index], derive(index));
    }
    bool any = false;
    for (uint32_t index = 0; index < values_.size(); ++index) {
      const Instruction& store = code_.instructions[index];
      if (store.opcode != Opcode::Store || !spread_.touches_secret(index)) continue;
      const Operand& value = store.operands[0];
      const bool clears = value.kind == OperandKind::Constant && value.constant == 0;
      const Form wanted = word_form(index), found = form(value);
      if (wanted == Form::Other || !(clears || found == wanted || (found < wanted && wanted == Form::Linear)))
        return false;
      any |= found == Form::Linear;
    }
    return any;
  }

  // After that: whether q takes part as a modulus. The 3 of `3 * x + y` is a factor, and would lose the x.
  bool is_reduced() const {
    for (uint32_t index = 0; index < values_.size(); ++index) {
      const Instruction& instruction = code_.instructions[index];
      if (!spread_.values[index] || values_[index] > Form::Linear) continue;
      using enum Opcode;
      if (View<Opcode>({URem, SRem, LShr, AShr}).contains(instruction.opcode)) return true;
      const auto is_quotient = [&](const Operand& each) {
        return spread_.is_secret(each) && form(each) == Form::Other;
      };
      if (std::ranges::any_of(instruction.operands, is_quotient)) return true;
    }
    return false;
  }

 private:
  void raise(Form& known, Form found) { changed_ |= found > std::exchange(known, std::max(known, found)); }

  Form form(const Operand& operand) const {
    if (operand.kind == OperandKind::Instruction) return values_[operand.index];
    const auto is_multiple = [&](uint64_t size) { return size % modulus_ == 0; };
    return std::ranges::any_of(sizes_of(operand), is_multiple) ? Form::Zero : Form::Other;
  }

  // Of the word of a Load or Store.
  Form word_form(uint32_t index) const {
    std::set<uint32_t> sizes;
    for (const uint32_t array : spread_.reached_by(index))
      sizes.insert(spread_.arrays[array] ? 8 * spread_.analysis.access_grain[array] : 0);
    if (sizes.size() != 1 || *sizes.begin() < std::bit_width(modulus_ - 1)) return Form::Other;
    return *sizes.begin() == code_.instructions[index].width ? Form::Linear : Form::Packed;
  }

  const Instruction* maker(const Operand& operand) const {
    return operand.kind == OperandKind::Instruction ? &code_.instructions[operand.index] : nullptr;
  }

  // The operand that a cast, or the addition of a multiple of q, leaves the same modulo q.
  const Operand* passed_through(const Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (is_cast(instruction.opcode)) return operands.data();
    if (instruction.opcode != Opcode::Add && instruction.opcode != Opcode::Sub) return nullptr;
    if (form(operands[1]) == Form::Zero) return operands.data();
    return instruction.opcode == Opcode::Add && form(operands[0]) == Form::Zero ? &operands[1] : nullptr;
  }

  std::pair<OperandKind, uint32_t> root(const Operand& operand) const {
    const Operand* inner = maker(operand) ? passed_through(*maker(operand)) : nullptr;
    return inner ? root(*inner) : std::pair(operand.kind, operand.index);
  }

  // All ones or all zeros.
  bool is_mask(const Operand& operand) const {
    return maker(operand) && maker(operand)->sign_bits >= maker(operand)->width;
  }

  // As Montgomery's sum is, which a multiple of q has made divisible by a power of two.
  bool is_adjusted(const Operand& operand) const {
    const Instruction* sum = maker(operand);
    if (sum && is_cast(sum->opcode)) return is_adjusted(sum->operands[0]);
    if (!sum || (sum->opcode != Opcode::Add && sum->opcode != Opcode::Sub)) return false;
    return std::ranges::any_of(sum->operands, [&](const Operand& each) {
      return (form(each) == Form::Zero && spread_.is_secret(each)) || is_adjusted(each);
    });
  }

  Form choice(const Instruction& select) const {
    const Operand &yes = select.operands[1], &no = select.operands[2];
    const Form either = std::max(form(yes), form(no));
    if (either <= Form::Zero || !spread_.is_secret(select.operands[0])) return either;
    return root(yes) == root(no) && either == Form::Linear ? either : Form::Other;
  }

  Form binary(const Instruction& instruction) const {
    using enum Opcode;
    const Operand &left = instruction.operands[0], &right = instruction.operands[1];
    const Form a = form(left), b = form(right);
    if (a == Form::Unknown || b == Form::Unknown) return Form::Unknown;
    const auto scaled = [&](Form value, const Operand& factor) {
      return value <= Form::Linear && !spread_.is_secret(factor) ? value : Form::Other;
    };
    const bool is_fixed = right.kind == OperandKind::Constant;
    switch (instruction.opcode) {
      case Add:
      case Sub:
        return std::max(a, b) <= Form::Linear ? std::max(a, b) : Form::Other;
      case Mul:
        return std::min(a, b) == Form::Zero ? Form::Zero : std::min(scaled(a, right), scaled(b, left));
      case Shl:
        return scaled(a, right);
      case URem:
      case SRem:
        return is_fixed && b == Form::Zero ? scaled(a, right) : Form::Other;
      case LShr:
      case AShr:
        return is_fixed && modulus_ % 2 && is_adjusted(left) ? scaled(a, right) : Form::Other;
      case And:
        if ((a == Form::Zero && is_mask(right)) || (b == Form::Zero && is_mask(left))) return Form::Zero;
        // Like a cast, if it keeps as many bits as q has.
        return is_fixed && std::has_single_bit(right.constant + 1) && right.constant >= modulus_ - 1
                   ? scaled(a, right)
                   : Form::Other;
      default:
        return Form::Other;
    }
  }

  Form derive(uint32_t index) const {
    const Instruction& instruction = code_.instructions[index];
    const std::vector<Operand>& operands = instruction.operands;
    const bool is_narrow = instruction.width < std::bit_width(modulus_ - 1);
    Form found = Form::Unknown;
    switch (instruction.opcode) {
      case Opcode::Load:
        return word_form(index);
      case Opcode::Phi:
        for (const Operand& each : operands) found = std::max(found, form(each));
        return found;
      case Opcode::Select:
        return choice(instruction);
      default:
        if (is_narrow) return Form::Other;
        if (!is_cast(instruction.opcode))
          return instruction.opcode <= Opcode::Xor ? binary(instruction) : Form::Other;
        found = form(operands[0]);
        return found == Form::Packed ? Form::Other : found;
    }
  }

  const Spread& spread_;
  const Code& code_;
  uint64_t modulus_;
  std::vector<Form> values_;
  bool changed_ = false;
};

// The constants that meet a secret, largest first. A mask or a word's end stands for a power of two.
std::set<uint64_t, std::greater<>> candidates(const Spread& spread) {
  std::set<uint64_t, std::greater<>> found;
  for (uint32_t index = 0; index < spread.values.size(); ++index) {
    const Instruction& instruction = spread.code.instructions[index];
    if (!spread.values[index]) continue;
    if (instruction.opcode == Opcode::Load && instruction.width < 64)
      found.insert(uint64_t{1} << instruction.width);
    for (const Operand& each : instruction.operands) {
      if (each.kind != OperandKind::Constant) continue;
      for (const uint64_t size : sizes_of(each)) found.insert(size);
      if (instruction.opcode == Opcode::And && std::has_single_bit(each.constant + 1))
        found.insert(each.constant + 1);
    }
  }
  std::erase_if(
      found, [](uint64_t each) { return each < 3 || each > kLargestModulus << std::has_single_bit(each); });
  return found;
}

}  // namespace

Modulus find_modulus(const Spread& spread, const Trace& trace) {
  // Moves alone are linear under any modulus, and are cheaper in Boolean shares.
  bool computes = false;
  for (uint32_t index = 0; index < spread.values.size(); ++index)
    computes |= spread.values[index] && spread.code.instructions[index].opcode <= Opcode::SRem;
  if (!computes) return {};
  const auto all = candidates(spread);
  // A power of two comes first, since it gives the C's results for every input.
  for (const bool wraps : {true, false}) {
    size_t tried = 0;
    for (const uint64_t modulus : all) {
      if (std::has_single_bit(modulus) != wraps || ++tried > kMaxCandidates) continue;
      Forms forms(spread, modulus);
      if (!forms.are_linear() || !(wraps || forms.is_reduced())) continue;
      if (const auto found = try_modulus(spread, trace, modulus)) return *found;
    }
  }
  return {};
}

}  // namespace pqdse::masking
