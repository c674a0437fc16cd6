// bench FILE.elf ADDRESS: runs the program on Ibex's RTL until it traps.
// Prints the calls of the function at that address, their cycles, all cycles, and the last instruction and
// a0.
#include <elf.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include "Vsystem.h"

namespace {

constexpr uint32_t kBoot = 0xd0000000;  // the core starts 0x80 past it; the stack lies below
constexpr int kReturnAddress = 1, kStack = 2, kResult = 10;

uint8_t* byte_at(uint32_t address) {
  static std::vector<std::unique_ptr<uint8_t[]>> pages(1 << 16);
  auto& page = pages[address >> 16];
  if (!page) page = std::make_unique<uint8_t[]>(1 << 16);
  return &page[address & 0xffff];
}

void load(const char* path) {
  std::ifstream stream(path, std::ios::binary);
  const std::string file(std::istreambuf_iterator<char>(stream), {});
  Elf32_Ehdr header;
  std::memcpy(&header, file.data(), sizeof header);
  for (int index = 0; index < header.e_phnum; ++index) {
    Elf32_Phdr segment;
    std::memcpy(&segment, &file[header.e_phoff + index * sizeof segment], sizeof segment);
    for (uint32_t at = 0; segment.p_type == PT_LOAD && at < segment.p_filesz; ++at) {
      *byte_at(segment.p_vaddr + at) = *byte_at(segment.p_paddr + at) = file[segment.p_offset + at];
    }
  }
  // lui sp, kBoot; lui t0, %hi(entry); jr %lo(entry)(t0)
  const std::array<uint32_t, 3> start{kBoot | 0x137, ((header.e_entry + 0x800) & ~0xfffU) | 0x2b7,
                                      header.e_entry << 20 | 0x28067};
  std::memcpy(byte_at(kBoot + 0x80), start.data(), sizeof start);
}

void tick(Vsystem& system) {
  for (const bool level : {true, false}) {
    system.clk_i = level;
    system.eval();
  }
}

}  // namespace

// soc.sv imports this through DPI-C.
extern "C" int sram(int address, int enables, int data) {
  uint8_t* const bytes = byte_at(address & ~3U);
  int word = 0;
  std::memcpy(&word, bytes, sizeof word);
  for (int lane = 0; enables; ++lane, enables >>= 1) {
    if (enables & 1) bytes[lane] = data >> 8 * lane;
  }
  return word;
}

int main(int, char** arguments) {
  load(arguments[1]);
  const auto function = std::stoul(arguments[2]);
  Vsystem system;
  system.boot_addr_i = kBoot;
  for (const bool running : {true, false, true}) {
    system.rst_ni = running;
    system.eval();
    tick(system);
  }
  std::array<uint32_t, 32> registers{}, at_entry{};
  unsigned long calls = 0, spent = 0, cycle = 0, last_retired = 0, entered = 0;
  for (bool trapped = false; !trapped; ++cycle) {
    tick(system);
    if (!system.retired) continue;
    if (entered == 0 && system.pc == function) {
      entered = last_retired;
      at_entry = registers;
    } else if (entered != 0 && system.pc == at_entry[kReturnAddress] &&
               registers[kStack] == at_entry[kStack]) {
      ++calls;
      spent += last_retired - entered;
      entered = 0;
    }
    last_retired = cycle;
    registers[system.written] = system.value;
    trapped = system.ends || system.instruction == 0x00100073 || system.instruction == 0x9002;
  }
  std::printf("%lu %lu %lu %u %u\n", calls, spent, cycle, system.instruction, registers[kResult]);
}
