// From the words that the instrumented program sends to a finished trace. Nothing here needs LLVM.
//
// An address alone does not say which array it belongs to: two arguments may be fields of one struct, and one
// may be indexed backwards. So every pointer is followed back to the root that it was derived from.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/trace/trace.hpp"

namespace pqdse::tracer {

// Where pointers come from: a parameter of the top function, a global, a local, or a pointer found in memory.
struct Root {
  std::string name;
  ArrayKind kind = ArrayKind::Argument;
  uint64_t bytes = 0;  // 0 unless its definition fixes them
  std::vector<uint8_t> contents;
  uint32_t holder = kNone;  // a pointer found in memory: the declared root through which it was reached
  uint64_t declared = 0;    // the bytes that a parameter's type promises, which C does not enforce
  uint32_t parameter = kNone;
  std::string place = {};
  std::string symbol = {};
  bool external = false;
  bool shrinks = false;        // a stack of frames, which needs only the depth that is proved
  bool is_private = false;     // a global that nothing but the kernel uses; `contents` has its initial value
  bool in_a_function = false;  // a `static` that no driver could name
  bool starts_unset = false;   // a heap block that must be written before it is read
  uint64_t source = 0;         // its bit in Instruction::sources
  std::set<uint32_t> never_with = {};  // a local: the others that are never alive while it is
};

// A step of the replay. A slot holds the region of one pointer value; slot r starts as that of root r.
struct Probe {
  enum Kind : uint8_t {
    Copy,          // to = from
    Choose,        // word: a condition. to = condition ? from : other
    Allocate,      // words: address and size of the local whose root is `to`
    Access,        // word: an address in `from`; then the value, if values are traced
    StorePointer,  // word: the pointer, in `from`, that the Access before it wrote
    LoadPointer,   // word: the pointer that the Access before it read, for `to`; then its object
    MakePointer,   // word: a pointer made from an integer, for `to`; then its object
    Call,          // the callee's blocks follow
    Assume,        // word: a condition that must hold
    Refuse,        // word: anything
  };
  Kind kind = Copy;
  uint32_t instruction = kNone;
  uint32_t to = kNone;
  uint32_t from = kNone;
  uint32_t other = kNone;
  std::string text = {};  // LoadPointer: the pointer's name. Assume and Refuse: the message
};

// What the source's pragmas ask for, and what in it is ignored. A factor of 0 means all.
struct Directives {
  struct Lanes {
    std::string place, label;
    uint64_t factor = 0;
  };
  struct Partition {
    std::string place, variable, style;
    uint64_t factor = 0;
    unsigned dimension = 0;              // from 1; 0 for all
    std::vector<uint64_t> lengths = {};  // of the variable's dimensions; 0 where it is not known
  };
  bool pipelining = false;
  std::vector<Lanes> lanes;
  std::vector<Partition> partitions;
  std::map<std::string, std::string> ignored;  // a note, and the first place that it is true of
};

// The code, and how to read its events. Array indices in `program` are roots until `finish_trace` has run.
struct Plan {
  Program program;
  std::vector<Root> roots;  // `globals` globals first; the program sends their addresses, then its arguments
  uint32_t globals = 0;
  uint32_t declared = 0;  // the roots after these were found in memory
  uint32_t slots = 0;
  uint32_t result_slot = kNone;                     // if the top function returns a pointer
  std::vector<std::vector<Probe>> probes;           // per block
  std::set<std::pair<uint32_t, uint32_t>> reaches;  // an instruction, and a root that it can access
  std::vector<Range> ranges;                        // by instruction: what LLVM knows of an integer
  std::vector<uint32_t> words;  // by instruction: the bytes of a Load or Store, if C promises that alignment
  std::vector<bool> needs_value;    // by instruction: a Load that must not meet unset bytes
  std::vector<bool> moves_pointer;  // by instruction: a Load or Store of a pointer
  std::vector<Assumption> faults;   // Instruction::fault is an index into these, until `finish_trace` has run
  std::vector<Assumption> promises;  // the ranges that the source states
  std::string place;                 // of the top function
  Directives directives;
  bool values = false;
  bool flatten = false;
  size_t operations = 0;      // if there are any, only a sample of the calls within them keep their paths
  bool has_selector = false;  // the first argument chooses among a joint kernel's entries
};

// The bytes [low, high) that one call reached through one pointer, relative to that pointer.
struct Region {
  uint32_t root = 0;
  uint64_t pointer = 0;
  int64_t low = 0;
  int64_t high = 0;
  // The variable or heap block that it points into. Both are 0 if that is not known.
  int64_t object_low = 0;
  int64_t object_high = 0;
  int64_t previous_low = 0;  // the start of an object that ends at the pointer, which may be the one meant

  bool has_object() const { return object_low < object_high; }
};

// Each access holds a region and a signed offset from its pointer.
struct RecordedCall {
  Invocation invocation;
  std::vector<Region> regions;
};

// Reads events from stdin to their end. It adds the roots and reaches that only the run can show.
std::vector<RecordedCall> replay(Plan& plan);

// The bytes behind pointers, by name, as the user gives them.
using Sizes = std::map<std::string, uint64_t>;

// Proves what it can, groups roots into arrays, and rewrites every access and index to name them.
Trace finish_trace(Plan plan, std::vector<RecordedCall> calls, const Sizes& sizes);

// Refuses a loop that is marked independent and is not.
void check_independence(const Trace& trace);

inline std::string unset_refusal(const std::string& name, bool on_heap) {
  return "'" + name + "' is read before anything sets it. Give it a first value" +
         (on_heap ? ", as calloc does." : ".");
}

inline std::string place(const Program& program, uint32_t file, uint32_t line) {
  return (file == kNone ? "?" : program.files[file]) + ":" + std::to_string(line);
}

inline std::string place(const Program& program, uint32_t instruction) {
  return place(program, program.instructions[instruction].file, program.instructions[instruction].line);
}

}  // namespace pqdse::tracer
