#include "engine/masking/trial.hpp"

#include <array>
#include <random>

#include "engine/masking/interpreter.hpp"

namespace pqdse::masking {
namespace {

constexpr size_t kBlocksToRun = 200'000, kFewestRounds = 3, kMostRounds = 256;
// Results that are only equal modulo a smaller number are hardly what the C was written for.
constexpr uint64_t kSmallestUnreduced = 257;

// Montgomery's result can pass q / 2 so rarely that no trial would see it.
bool is_shifted(const Code& code, const Operand& value) {
  if (value.kind != OperandKind::Instruction) return false;
  const Instruction& maker = code.instructions[value.index];
  return is_cast(maker.opcode) ? is_shifted(code, maker.operands[0])
                               : maker.opcode == Opcode::LShr || maker.opcode == Opcode::AShr;
}

class Trial {
 public:
  Trial(const Spread& spread, Modulus modulus)
      : spread_(spread), interpreter_(spread.analysis), modulus_(modulus), q_(modulus.value) {}

  std::optional<Modulus> run(View<const Invocation*> calls) {
    for (const Invocation* call : calls) {
      const size_t rounds = kBlocksToRun / (calls.size() * call->path.size());
      for (size_t round = 0; round < std::clamp(rounds, kFewestRounds, kMostRounds); ++round) {
        if (!agrees(*call, round)) return {};
      }
    }
    modulus_.residues = least_ ? Residues::Least : centred_ ? Residues::Centred : Residues::Unreduced;
    if (modulus_.residues == Residues::Unreduced && (wraps() || modulus_.value < kSmallestUnreduced))
      return {};
    return modulus_;
  }

 private:
  bool wraps() const { return std::has_single_bit(modulus_.value); }
  uint32_t word_bytes(uint32_t array) const { return std::max(spread_.analysis.access_grain[array], 1U); }
  int64_t reduced(int64_t value) const { return (value % q_ + q_) % q_; }

  int64_t word_at(const Contents& memory, uint32_t array, size_t offset) const {
    const uint32_t spare = 64 - 8 * word_bytes(array);
    const uint64_t word = read_word(memory[array], offset, word_bytes(array));
    return modulus_.is_signed ? static_cast<int64_t>(word << spare) >> spare : static_cast<int64_t>(word);
  }

  void for_words(uint32_t array, const auto& visit) const {
    const uint32_t size = word_bytes(array);
    for (size_t offset = 0; offset + size <= spread_.code.arrays[array].bytes; offset += size)
      visit(offset, size);
  }

  // The first rounds have the largest shares, which overflow soonest.
  int64_t draw_share(size_t round) {
    return static_cast<int64_t>(round == 0 ? q_ - 1 : round == 1 ? random_() % 2 * (q_ - 1) : random_() % q_);
  }

  // Any word that stands for this residue.
  uint64_t disguised(int64_t residue) {
    if (wraps()) return residue + random_() * q_;
    return residue - (modulus_.is_signed && residue && random_() % 2 ? q_ : 0);
  }

  bool agrees(const Invocation& call, size_t round) {
    Contents plain = interpreter_.blank();
    for (uint32_t array = 0; array < plain.size(); ++array) {
      const ArrayKind kind = spread_.code.arrays[array].kind;
      if (kind == ArrayKind::Constant || kind == ArrayKind::Local || spread_.arrays[array]) continue;
      for_words(array, [&](size_t offset, uint32_t size) {
        write_word(plain[array], offset, size, disguised(draw_share(2)));
      });
    }
    std::array<Contents, 2> shares{plain, plain};
    for (uint32_t array = 0; array < plain.size(); ++array) {
      if (!spread_.arrays[array] || spread_.code.arrays[array].kind == ArrayKind::Local) continue;
      for_words(array, [&](size_t offset, uint32_t size) {
        const int64_t one = draw_share(round), other = draw_share(round);
        write_word(shares[0][array], offset, size, one);
        write_word(shares[1][array], offset, size, other);
        write_word(plain[array], offset, size, disguised(reduced(one + other)));
      });
    }
    std::vector<uint64_t> arguments = call.arguments;
    for (uint64_t& argument : arguments) argument = round % 2 ? disguised(draw_share(2)) : argument;
    for (Contents& share : shares) interpreter_.run(call, arguments, share);
    for (const auto& [place, store] : interpreter_.run(call, arguments, plain)) {
      const auto [array, offset] = place;
      if (!spread_.arrays[array] || spread_.code.arrays[array].kind == ArrayKind::Local) continue;
      const int64_t result = word_at(plain, array, offset);
      const int64_t one = word_at(shares[0], array, offset), other = word_at(shares[1], array, offset);
      if (reduced(reduced(one) + reduced(other)) != reduced(result)) return false;
      if (is_shifted(spread_.code, spread_.code.instructions[store].operands[0])) least_ = centred_ = false;
      least_ &= result >= 0 && result < q_;
      centred_ &= result >= -(q_ / 2) && result < q_ - q_ / 2;
    }
    return true;
  }

  const Spread& spread_;
  Interpreter interpreter_;
  Modulus modulus_;
  int64_t q_;
  std::mt19937_64 random_{1};  // NOLINT(cert-*,bugprone-random-generator-seed): results must repeat
  bool least_ = true, centred_ = true;
};

// Those that enter a block first. Marks the blocks in `ran`.
std::vector<const Invocation*> covering_calls(const Trace& trace, std::vector<bool>& ran) {
  std::vector<const Invocation*> calls;
  for (const Invocation& call : trace.invocations) {
    if (std::ranges::all_of(call.path, [&](uint32_t block) { return ran[block]; })) continue;
    calls.push_back(&call);
    for (const uint32_t block : call.path) ran[block] = true;
  }
  return calls;
}

// The trial says nothing of code that it does not run, or of state that grows from call to call.
bool can_try(const Spread& spread, const std::vector<bool>& ran) {
  const Code& code = spread.code;
  for (uint32_t index = 0; index < code.instructions.size(); ++index) {
    const Instruction& instruction = code.instructions[index];
    if (instruction.width > Interpreter::kWidest || (spread.values[index] && !ran[instruction.block]))
      return false;
  }
  for (uint32_t array = 0; array < code.arrays.size(); ++array) {
    if (spread.arrays[array] && code.arrays[array].internal) return false;
  }
  return true;
}

bool fits_with_sign(const Spread& spread, uint64_t modulus) {
  for (uint32_t array = 0; array < spread.arrays.size(); ++array) {
    const uint32_t bits = 8 * spread.analysis.access_grain[array];
    if (spread.arrays[array] && bits && bits <= std::bit_width(modulus - 1)) return false;
  }
  return true;
}

bool widens_only_with_zeros(const Spread& spread) {
  const auto widens_by = [&](Opcode opcode) {
    return std::ranges::any_of(spread.code.instructions, [&](const Instruction& each) {
      return each.opcode == opcode && spread.is_secret(each.operands[0]) &&
             each.operands[0].kind == OperandKind::Instruction &&
             spread.code.instructions[each.operands[0].index].opcode == Opcode::Load;
    });
  };
  return widens_by(Opcode::ZExt) && !widens_by(Opcode::SExt);
}

}  // namespace

std::optional<Modulus> try_modulus(const Spread& spread, const Trace& trace, uint64_t modulus) {
  std::vector<bool> ran(spread.code.blocks.size());
  const std::vector<const Invocation*> calls = covering_calls(trace, ran);
  if (!can_try(spread, ran)) return {};
  // Words have a sign if negative ones work, unless the code says otherwise.
  const bool signed_first = !std::has_single_bit(modulus) && !widens_only_with_zeros(spread);
  for (const bool is_signed : {signed_first, !signed_first}) {
    if (is_signed && !fits_with_sign(spread, modulus)) continue;
    if (const auto found = Trial(spread, {modulus, is_signed}).run(calls)) return found;
  }
  return {};
}

}  // namespace pqdse::masking
