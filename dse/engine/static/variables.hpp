// Where the values of a region come from: variables, arguments and constants.
#pragma once

#include "engine/static/lowering.hpp"

namespace pqdse::compiler {

class Variables {
 public:
  Variables(const Analysis& analysis, const Memories& memories, const Knowledge& known, Lowered& lowered,
            Evaluator& evaluator);

  // Made when it is first asked for.
  Cell& variable(Key key);

  // At the start of a region.
  const Value* read(Key key);

  // An operand that is no instruction.
  const Value* given(const Operand& operand);

  Bits argument(uint32_t position);

  Key word(uint32_t array, uint32_t index) const { return first_words_[array] + index; }

  // The words of the arrays that are kept in registers, as they are when a call begins; null in a register
  // file.
  std::vector<Binding> initial_words;

 private:
  const Analysis& analysis_;
  const Code& code_;
  const Memories& memories_;
  const Knowledge& known_;
  Lowered& lowered_;
  Evaluator& evaluator_;
  std::vector<Key> first_words_;  // by array
  std::vector<std::pair<const Operand*, const Value*>> given_;
  HashIndex given_index_;
};

}  // namespace pqdse::compiler
