// Runs a traced call again on other data. Its path and its addresses are the trace's.
#pragma once

#include <map>

#include "engine/static/analysis.hpp"
#include "engine/trace/trace.hpp"

namespace pqdse::masking {

using namespace compiler;

using Contents = std::vector<std::vector<uint8_t>>;  // by array

using Stores = std::map<std::pair<uint32_t, uint32_t>, uint32_t>;

uint64_t read_word(const std::vector<uint8_t>& bytes, size_t offset, size_t size);
void write_word(std::vector<uint8_t>& bytes, size_t offset, size_t size, uint64_t word);

class Interpreter {
 public:
  static constexpr uint32_t kWidest = 128;

  explicit Interpreter(const Analysis& analysis)
      : analysis_(analysis), code_(analysis.code), values_(code_.instructions.size()) {}

  // The constants, and zeros.
  Contents blank() const;

  // Returns the last Store to each word, by its array and offset.
  Stores run(const Invocation& call, View<uint64_t> arguments, Contents& memory);

 private:
  using Number = unsigned __int128;

  Number value(const Operand& operand) const;
  Number compute(const Instruction& instruction) const;
  void enter(uint32_t block, uint32_t from);

  const Analysis& analysis_;
  const Code& code_;
  View<uint64_t> arguments_;
  std::vector<Number> values_;  // by instruction
};

}  // namespace pqdse::masking
