// The static half of a trace: the kernel's code in SSA form. The tracer shares this header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/trace/boundary.hpp"

namespace pqdse {

// Anything richer (rotations, minima, memcpy) is lowered to these before tracing.
// clang-format off
#define PQDSE_OPCODES(X)                                                                         \
  X(Add) X(Sub) X(Mul) X(UDiv) X(SDiv) X(URem) X(SRem) X(Shl) X(LShr) X(AShr) X(And) X(Or) X(Xor) \
  X(FAdd) X(FSub) X(FMul) X(FDiv) X(FRem) X(Math) X(Intrinsic) X(ICmp) X(FCmp) X(Select)          \
  X(Trunc) X(ZExt) X(SExt) X(BitCast) X(FloatCast) X(Phi) X(Alloca) X(Address) X(Load) X(Store)   \
  X(Branch) X(Switch) X(Call) X(Return)

enum class Opcode : uint8_t {
#define PQDSE_ENUMERATOR(name) name,
  PQDSE_OPCODES(PQDSE_ENUMERATOR)
#undef PQDSE_ENUMERATOR
};
// clang-format on

enum class OperandKind : uint8_t {
  Instruction,  // `index` is into Program::instructions
  Argument,     // `index` is the position among the function's parameters
  Constant,     // the bits are in `constant`
  Array,        // a global's address: `index` is into Program::arrays, `constant` a byte offset
};

struct Operand {
  OperandKind kind = OperandKind::Constant;
  uint32_t index = kNone;
  uint64_t constant = 0;
  uint32_t width = 0;
  uint32_t block = kNone;  // Phi: the predecessor it comes from. Switch: where this case goes
  int64_t scale = 0;       // Address: bytes per unit of this index

  void fields(auto& visit) { visit(kind, index, constant, width, block, scale); }
};

// Operands follow LLVM's order: Store is (value, pointer), Select (condition, yes, no), Address (base,
// indices...), Branch () or (condition), Switch (value, cases...), Call its arguments.
struct Instruction {
  Opcode opcode = Opcode::Add;
  uint32_t width = 0;  // bits of the result, or of the value that a Store writes
  std::vector<Operand> operands;
  std::vector<uint32_t> targets;  // blocks. Branch: (next) or (yes, no). Switch: (default)
  std::string name;
  std::string detail;  // a comparison's predicate ("ult"), a Math function ("sin"), a FloatCast ("sitofp")
  uint32_t block = kNone;
  uint32_t file = kNone;  // into Program::files
  uint32_t line = 0;
  uint32_t loop = kNone;    // Branch and Switch: the loop that it can enter, repeat or leave
  uint32_t callee = kNone;  // Call
  uint32_t array = kNone;   // Alloca; Load and Store if they can reach only one array
  bool induction = false;   // a loop counter or its increment

  // From static analysis, never from traced values. The masks cover the low 64 bits.
  uint64_t known_zero = 0;
  uint64_t known_one = 0;
  uint64_t demanded = UINT64_MAX;
  uint32_t sign_bits = 1;

  bool in_bounds = false;    // Load and Store: proved to stay in its array. Otherwise hardware must check
  bool is_volatile = false;  // Load and Store: never dropped, merged, or moved past another such
  uint32_t fault = kNone;    // Return: it ends the call with this assumption broken, and no result
  std::vector<uint32_t> pointees = {};  // a Load of a pointer: the arrays that it can point into
  std::vector<uint32_t> arrays = {};    // Load and Store: all that it can reach, ascending
  // The inputs that can reach a branch's condition, an access's address or a divider's operands, on any path.
  uint64_t sources = 0;

  void fields(auto& visit) {
    visit(opcode, width, operands, targets, name, detail, block, file, line, loop, callee, array, induction,
          known_zero, known_one, demanded, sign_bits, in_bounds, is_volatile, fault, pointees, arrays,
          sources);
  }
};

// Instructions [first, first + size), phis first; the last is a Branch, Switch or Return.
struct Block {
  uint32_t function = 0;
  uint32_t first = 0;
  uint32_t size = 0;
  uint32_t loop = kNone;  // the innermost loop around it
  uint32_t depth = 0;     // loops around it in its own function

  void fields(auto& visit) { visit(function, first, size, loop, depth); }
};

struct Loop {
  std::string label;  // the C label, or "line12"; copies made by inlining share it
  uint32_t function = 0;
  uint32_t header = kNone;
  uint32_t parent = kNone;
  uint32_t file = kNone;
  uint32_t line = 0;
  bool innermost = true;            // no loop inside it, in its callees either
  bool independent = false;         // the user asserts that no iteration depends on another through memory
  uint64_t trip_count = 0;          // 0 unless it is a compile-time constant
  uint64_t max_trips = 0;           // no run of it has more iterations; 0 if no bound is proved
  bool proved_independent = false;  // on every input, whether or not the user asserts it
  uint32_t assumption = kNone;      // if it is asserted and not proved

  void fields(auto& visit) {
    visit(label, function, header, parent, file, line, innermost, independent, trip_count, max_trips,
          proved_independent, assumption);
  }
};

struct Parameter {
  std::string name;
  std::string c_type;  // needs only the standard headers and Program::declarations
  uint32_t width = 0;
  uint32_t array = kNone;        // a pointer parameter of the top function: the array that it points into
  std::string declaration = {};  // `c_type` with the name in its place: "const uint8_t pool[64]"
  // Empty for the C function's own parameters. After those come the ones that the caller derives from them,
  // by this C expression: a pointer that is kept in a struct, or whether a pointer is null.
  std::string expression = {};
  Range range = {};
  uint64_t source = 0;  // a scalar's bit in Instruction::sources

  void fields(auto& visit) { visit(name, c_type, width, array, declaration, expression, range, source); }
};

struct Function {
  std::string name;
  std::vector<Parameter> parameters;
  uint32_t entry = 0;
  uint32_t result_width = 0;
  std::string result_type = {};  // in C
  std::string symbol = {};       // the linker's name for it, which C++ mangles
  std::string prototype = {};    // as the source spells it, with the user's own type names
  bool passes_structs = false;   // by value, so `parameters` and the result are x86-64's and not the source's

  void fields(auto& visit) {
    visit(name, parameters, entry, result_width, result_type, symbol, prototype, passes_structs);
  }
};

enum class ArrayKind : uint8_t { Argument, Global, Constant, Local };

// A memory of the hardware. It has several windows if they overlapped in a call, and cannot be kept apart.
struct Array {
  std::string name;
  ArrayKind kind = ArrayKind::Argument;
  uint32_t bytes = 0;
  uint32_t word_bytes = 0;
  std::vector<uint8_t> contents;  // a Constant's, or the initial ones of internal state
  SizeSource size_source = SizeSource::Trace;
  bool internal = false;        // a Global that only the kernel uses: it stays in the hardware between calls
  uint32_t assumption = kNone;  // what an access outside it breaks; kNone if all are proved in bounds
  uint64_t source = 0;          // the bits of its initial contents in Instruction::sources

  void fields(auto& visit) {
    visit(name, kind, bytes, word_bytes, contents, size_source, internal, assumption, source);
  }
};

struct Program {
  std::vector<Function> functions;  // the top function first
  std::vector<Block> blocks;
  std::vector<Instruction> instructions;
  std::vector<Loop> loops;
  std::vector<Array> arrays;
  std::vector<std::string> files;
  std::vector<Window> windows;
  std::vector<Assumption> assumptions;  // the hardware's error code for each is its index + 1
  std::vector<std::string>
      declarations;                     // C that the parameters' types and expressions need: "struct point;"
  std::vector<std::string> obstacles;   // why the kernel can be simulated but not built, with place and cure
  std::vector<std::string> notes;       // what was ignored, and needs no error code: printing, some pragmas
  std::vector<DesignDefault> defaults;  // what the source's pragmas ask for

  void fields(auto& visit) {
    visit(functions, blocks, instructions, loops, arrays, files, windows, assumptions, declarations,
          obstacles, notes, defaults);
  }
};

constexpr bool is_memory(Opcode opcode) { return opcode == Opcode::Load || opcode == Opcode::Store; }
constexpr bool is_branch(Opcode opcode) { return opcode == Opcode::Branch || opcode == Opcode::Switch; }
constexpr bool is_cast(Opcode opcode) { return opcode >= Opcode::Trunc && opcode <= Opcode::FloatCast; }

}  // namespace pqdse
