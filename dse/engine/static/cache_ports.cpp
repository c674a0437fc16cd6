#include "engine/static/cache_ports.hpp"

namespace pqdse::compiler {
namespace {

// The replies of one port that came before their step. Both ends are Johnson counters, so a place is one gate
// away.
class ReplyQueue {
 public:
  ReplyQueue(Module& module, uint32_t depth, Bit arrives, Bit leaves) : arrives_(arrives) {
    Cell &tail = module.add_register("reply_tail", depth), &head = module.add_register("reply_head", depth);
    tail_ = tail.bits;
    head_ = head.bits;
    module.drive(tail, following(module, tail_), arrives, Reset::Yes);
    module.drive_on_advance(head, following(module, head_), leaves, Reset::Yes);
    empty = module.equal(tail_, head_);
  }

  // The reply that is arriving, if there is no other.
  Bits oldest(Module& module, BitView arriving) const {
    const Bits writes = module.mask(module.xor_(tail_, following(module, tail_)), arrives_);
    const Bits reads = module.xor_(head_, following(module, head_));
    Choices places;
    for (uint32_t at = 0; at < reads.size(); ++at) {
      Cell& place = module.add_register({"reply", "", at}, arriving.size());
      places.push_back({reads[at], module.drive(place, arriving, writes[at])});
    }
    return module.mux(empty, arriving, module.pick(places));
  }

  Bit empty;

 private:
  static Bits following(Module& module, BitView count) {
    return joined({module.not_(count[count.size() - 1])}, count.first(count.size() - 1));
  }

  Bit arrives_;
  BitView tail_, head_;
};

uint32_t size_of(const Memories& memories, const Use& use) {
  return address_bits(memories[use.array].word_bytes);
}

// A request's address, and whether any window serves it.
std::pair<Bits, Bit> translate(Module& module, const Memories& memories, const Channel& channel,
                               const std::vector<std::vector<WindowInputs>>& windows) {
  size_t most = 0, bits = 0;
  Bits unbounded;
  for (const Use& use : channel.slot->uses) {
    most = std::max(most, windows[use.array].size());
    bits = std::max(bits, windows[use.array][0].limit.size());
    if (windows[use.array][0].limit.empty()) unbounded.push_back(use.stage);
  }
  const Bits offset = channel.pick(
      module, [&](const Use& use) { return shifted(use.row, size_of(memories, use), kVirtualAddressBits); });
  // A neighbour of another type may cut a window inside a word, so the word's last byte counts.
  const Bits within = channel.pick(
      module, [&](const Use& use) { return constant(memories[use.array].word_bytes - 1, bits); });
  const BitView place = BitView(offset).first(bits);
  const Bits last = module.or_(place, within);
  Bits base, inside{bits == 0 ? 1 : module.any(unbounded)};
  for (size_t at = 0; at < most; ++at) {
    const auto pick = [&](BitView WindowInputs::* part, size_t width) {
      return channel.pick(module, [&](const Use& use) {
        return resize(at < windows[use.array].size() ? windows[use.array][at].*part : BitView(), width);
      });
    };
    if (bits > 0) {
      inside.push_back(module.all({module.less(last, pick(&WindowInputs::limit, bits)),
                                   module.not_(module.less(place, pick(&WindowInputs::first, bits)))}));
    }
    const Bits own = pick(&WindowInputs::base, kVirtualAddressBits);
    base = at == 0 ? own : module.mux(inside.back(), own, base);
  }
  return {module.sum({{base}, {offset}}, kVirtualAddressBits), module.any(inside)};
}

}  // namespace

uint32_t connect_cache(Module& module, const Memories& memories, View<Channel> channels, Bit ending,
                       Stalls& stalls) {
  const size_t ports = channels.size();
  uint32_t width = 0;
  Bits served, asking, address;
  std::vector<std::vector<WindowInputs>> windows(memories.size());
  for (const Channel& channel : channels) {
    for (const Use& use : channel.slot->uses) {
      const Memory& memory = memories[use.array];
      width = std::max(width, memory.width());
      if (windows[use.array].empty()) windows[use.array] = window_inputs(module, memory, kVirtualAddressBits);
    }
    module.name({"cache", "", static_cast<uint32_t>(served.size())});
    const auto [translated, inside] = translate(module, memories, channel, windows);
    address.append(translated);
    served.push_back(channel.is_served());
    asking.push_back(module.all({channel.valid, module.not_(ending), inside}));
    stalls.strays.push_back(module.all({channel.valid, module.not_(ending), module.not_(inside)}));
  }
  const BitView ready = module.input("cache_ready", ports), replied = module.input("cache_reply", ports);
  const BitView rdata = module.input("cache_rdata", ports * width);
  const uint32_t steps = memories[channels[0].slot->uses[0].array].latency;
  BitView due = module.keep(asking);
  for (uint32_t step = 1; step <= steps; ++step) {
    Cell& asked = module.add_register({"asked", "_q", step}, ports);
    module.drive_on_advance(asked, due, 1, Reset::Yes);
    due = asked.bits;
  }
  Bits late;
  for (uint32_t port = 0; port < ports; ++port) {
    module.name({"replies", "", port});
    const ReplyQueue queue(module, steps + 1, replied[port], due[port]);
    late.push_back(module.all({due[port], queue.empty, module.not_(replied[port])}));
    if (channels[port].slot->loaded.empty()) continue;
    const Bits word = queue.oldest(module, rdata.slice(port * width, width));
    for (const auto& [array, wire] : channels[port].slot->loaded)
      module.connect(*wire, {word.first(wire->bits.size())});
  }
  module.name("cache");
  const bool may_be_held = stalls.go != 1;
  stalls.answered = module.not_(module.any(late));
  stalls.go = module.all({stalls.go, stalls.answered});
  const Bits pending = module.and_(asking, module.invert(served));
  Bits valid = module.mask(pending, stalls.go);
  if (may_be_held) {
    // The mover may stop the core at any time, but a request is never withdrawn.
    Cell& offered = module.add_register("offered", ports);
    valid = module.or_(valid, offered.bits);
    module.drive(offered, module.and_(valid, module.invert(ready)), 1, Reset::Yes);
  }
  const Bits accepted = module.and_(valid, ready);
  stalls.blocked.append(module.and_(pending, module.invert(ready)));

  Bits write, size, wdata;
  for (uint32_t port = 0; port < ports; ++port) {
    const Channel& channel = channels[port];
    stalls.issued.emplace_back(&channel, accepted[port]);
    module.name({"cache", "", port});
    write.push_back(channel.write);
    size.append(channel.pick(module, [&](const Use& use) { return constant(size_of(memories, use), 2); }));
    wdata.append(resize(channel.data, width));
  }
  module.output("cache_valid", valid);
  module.output("cache_write", write);
  module.output("cache_size", size);
  module.output("cache_address", address);
  module.output("cache_wdata", wdata);
  return width;
}

}  // namespace pqdse::compiler
