// What a kernel shares with its caller, and what it assumes of it. The tracer shares this header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pqdse {

inline constexpr uint32_t kNone = UINT32_MAX;

enum class SizeSource : uint8_t {
  Declaration,
  Proof,   // no input makes the code reach further
  User,    // `sizes`
  Object,  // the whole of what main passed
  Trace,   // how far the run reached, since nothing else is known. No hardware is built on it
};

// The bytes [begin, end).
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// What the source says of an input: it is `low` plus at most `extent`, modulo 2^bits.
struct Range {
  uint32_t bits = 0;  // 0 if it says nothing
  uint64_t low = 0;
  uint64_t extent = 0;

  void fields(auto& visit) { visit(bits, low, extent); }
};

// The caller's memory that the kernel can reach through one pointer parameter or one global. Its size is an
// upper bound: the caller's own object may be smaller.
struct Window {
  std::string name;
  uint32_t array = 0;
  uint32_t parameter = kNone;  // of the top function; kNone for a global
  uint32_t before = 0;         // it starts this many bytes before the pointer
  uint32_t bytes = 0;          // from that start
  // Where it starts in the array; kNone if it shares the array, and each call places it.
  uint32_t offset = 0;
  SizeSource size_source = SizeSource::Trace;
  bool external = false;     // a global that another file can name
  std::string symbol = {};   // a global's in the file that defines it: "f.s" for a static s inside f
  bool is_volatile = false;  // the outside must see each access to it
  uint32_t word_bytes = 1;   // its widest aligned access, of which its pointer must be a multiple

  // From its start, in order.
  std::vector<Span> may_read = {};  // outside these, what the caller left there never matters
  std::vector<Span> may_write = {};
  std::vector<Span> always_read = {};  // by every call that returns
  std::vector<Span> always_written = {};

  // The windows of other arrays that may have the very same pointer, although one of the two is written: no
  // byte is written through one and later read or written through the other.
  std::vector<uint32_t> in_place = {};

  void fields(auto& visit) {
    visit(name, array, parameter, before, bytes, offset, size_source, external, symbol, is_volatile,
          word_bytes, may_read, may_write, always_read, always_written, in_place);
  }
};

enum class AssumptionKind : uint8_t {
  Size,          // Array::assumption
  Overlap,       // at most one, for all windows
  Independence,  // Loop::assumption
  Unreached,     // Instruction::fault
  Range,         // the source's own promise, which nothing checks
};

struct Assumption {
  AssumptionKind kind = AssumptionKind::Size;
  std::string place;         // "file.c:12"
  std::string text;          // what must hold: "rand is not called"
  std::string subject = {};  // the name of the array, loop or left-out function, if there is one

  void fields(auto& visit) { visit(kind, place, text, subject); }
};

// A parameter of a design, such as "unroll.line12", and its value.
struct DesignDefault {
  std::string name;
  std::string value;

  void fields(auto& visit) { visit(name, value); }
};

}  // namespace pqdse
