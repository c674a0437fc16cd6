#include "engine/masking/generator.hpp"

#include "engine/logic/cost.hpp"
#include "engine/masking/pool.hpp"

namespace pqdse::masking {
namespace {

constexpr size_t kFirstBits = 93, kStateBits = 177;
constexpr size_t kStride = 64;  // of the 66 steps that can go side by side

// `count` steps of the cipher. Returns their output.
Bits advance(Module& module, Bits& state, size_t count) {
  // What each step finds at a place, the last step first.
  const auto tap = [&](size_t place) { return Bits(state.slice(place + 1 - count, count)); };
  const Bits first = module.xor_(tap(65), tap(92)), second = module.xor_(tap(161), tap(176));
  const Bits to_second = module.xor_(first, module.xor_(module.and_(tap(90), tap(91)), tap(170)));
  const Bits to_first = module.xor_(second, module.xor_(module.and_(tap(174), tap(175)), tap(68)));
  state = joined(joined(to_first, state.first(kFirstBits - count)),
                 joined(to_second, state.slice(kFirstBits, kStateBits - kFirstBits - count)));
  return module.xor_(first, second);
}

// A stride takes less time than two levels of full adders, and four take less than the adder after those.
size_t strides_per_cycle(uint32_t rows) { return 4 + tree_levels(rows) / 2; }

}  // namespace

Randomness add_generator(Module& module, View<Draw> draws, BitView seed, Bit start, Bit finish,
                         uint32_t rows) {
  const Pool pool = share_wires(module, draws);
  const uint32_t section = module.add_section("random generator");
  module.section(section, "generator");
  Cell& busy = module.add_register("generating", 1);
  const Bit runs = module.any({start, busy.bits[0]});
  module.drive(busy, {module.all({runs, module.not_(finish)})}, 1, Reset::Yes);
  const Bit seen = module.drive(module.add_register("seed_seen", 1), {seed.back()}, 1, Reset::Yes)[0];
  const Bit seeding = module.parity({seed.back(), seen}), enable = module.any({seeding, runs});

  const size_t most = kStride * strides_per_cycle(rows), ciphers = (pool.bits + most - 1) / most;
  const size_t each = (pool.bits + ciphers - 1) / ciphers;
  Bits fresh, entering = seed.first(kSeedBits - 1);
  while (fresh.size() < pool.bits) {
    Cell& state = module.add_register("generator_state", kStateBits);
    Bits next = state.bits, stream;
    const size_t wanted = std::min(each, pool.bits - fresh.size());
    while (stream.size() < wanted)
      stream.append(advance(module, next, std::min(kStride, wanted - stream.size())));
    const Bits shifted_in = joined(entering, state.bits);
    entering = shifted_in.from(kStateBits);
    module.drive(state, module.mux(seeding, shifted_in.first(kStateBits), next), enable);
    fresh.append(module.drive(module.add_register("generated", wanted), stream));
  }
  for (size_t at = 0; at < draws.size(); ++at)
    module.connect(*draws[at].wire, {fresh.slice(pool.offsets[at], draws[at].wire->bits.size())});
  const size_t pair_of_words = 2 * size_t{kSeedBits - 1};
  return {static_cast<uint32_t>(pool.bits),
          static_cast<uint32_t>((ciphers * kStateBits + pair_of_words - 1) / pair_of_words * 2), section};
}

}  // namespace pqdse::masking
