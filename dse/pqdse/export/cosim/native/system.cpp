// Drives the clock and the register port of one design's TOP_system.
#include "system.h"

#include <random>

#include "Vsystem.h"

namespace {

constexpr int kResetCycles = 4;
constexpr int kRandomContents = 2;
constexpr uint32_t kStatus = 4, kBusy = 1;

// Never deleted at exit, since the program's own exit handlers may still make calls.
VerilatedContext* context;
Vsystem* model;
uint64_t cycles_left = UINT64_MAX;

void tick() {
  if (cycles_left-- == 0) pqdse_break_off("the call does not end");
  model->clk = 0;
  model->eval();
  model->clk = 1;
  model->eval();
  if (context->gotError()) pqdse_break_off("an assertion in the RTL failed");
}

uint32_t transfer(bool write, uint32_t offset, uint32_t value) {
  Verilated::threadContextp(context);
  model->host_valid = 1;
  model->host_write = write;
  model->host_address = offset;
  model->host_wdata = value;
  do tick();
  while (!model->host_done);
  if (model->host_error) pqdse_break_off("the block refused an access to its registers");
  const uint32_t data = model->host_rdata;
  model->host_valid = 0;
  tick();
  return data;
}

}  // namespace

const unsigned pqdse_address_bits = PQDSE_ADDRESS_BITS;

void pqdse_power_on(uint32_t noise) {
  delete model;
  delete context;
  context = new VerilatedContext;
  char option[32];
  snprintf(option, sizeof option, "+noise=%u", noise);
  const char* options[] = {"system", option};
  context->commandArgs(noise ? 2 : 1, options);
  context->threads(1);
  context->randReset(kRandomContents);
  context->randSeed(1);
  context->fatalOnError(false);
  model = new Vsystem(context);
  cycles_left = UINT64_MAX;
  model->host_valid = 0;
  model->rst_n = 0;
  for (int cycle = 0; cycle < kResetCycles; cycle++) tick();
  model->rst_n = 1;
  tick();
  while (transfer(false, kStatus, 0) & kBusy) continue;  // it zeroises
}

uint32_t pqdse_read(uint32_t offset) { return transfer(false, offset, 0); }
void pqdse_write(uint32_t offset, uint32_t value) { transfer(true, offset, value); }
uint32_t pqdse_random() {
  static std::mt19937 engine;  // NOLINT(cert-*,bugprone-random-generator-seed): a test must repeat
  return engine();
}
uint64_t pqdse_cycles() { return model->cycles; }
void pqdse_limit_cycles(uint64_t cycles) { cycles_left = cycles; }
