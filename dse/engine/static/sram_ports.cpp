#include "engine/static/sram_ports.hpp"

#include <map>

namespace pqdse::compiler {
namespace {

constexpr size_t kWordBytes = SramDesign::kWordBytes, kWordBits = 8 * kWordBytes;

// By `amount` units of so many bits, towards the top or the bottom.
Bits rotated(Module& module, Bits bits, BitView amount, size_t unit, bool up) {
  for (size_t at = 0, places = unit; places < bits.size(); ++at, places *= 2) {
    const size_t cut = up ? bits.size() - places : places;
    bits = module.mux(amount[at], joined(bits.from(cut), bits.first(cut)), bits);
  }
  return bits;
}

// The position of the lowest set bit.
Bits lowest(Module& module, BitView bits) {
  const Bits only = module.first(bits);
  Choices positions;
  for (size_t at = 0; at < only.size(); ++at)
    positions.push_back({only[at], module.keep(constant(at, address_bits(bits.size())))});
  return module.pick(positions);
}

// The reply, or else the last one that came.
Bits latest(Module& module, Bit came, BitView reply) {
  Cell& newest = module.add_register("newest", reply.size());
  const Bits word = module.mux(came, reply, newest.bits);
  module.drive(newest, word);
  return word;
}

// From an array and an offset to an address of the host.
class Translator {
 public:
  Translator(Module& module, const Memories& memories, View<Channel> channels, SramPorts& ports)
      : module_(module), memories_(memories), windows_(memories.size()), ports_(ports) {
    std::vector<bool> used(memories.size());
    for (const Channel& channel : channels) {
      for (const Use& use : channel.slot->uses) used[use.array] = true;
    }
    ports.places.resize(memories.size(), kNone);
    for (uint32_t array = 0; array < memories.size(); ++array) {
      if (used[memories[array].family]) locate(array);
    }
  }

  // The address of the first byte, and whether a window serves all that are enabled.
  std::pair<Bits, Bit> translate(const Channel& channel, BitView enables) {
    const std::map<uint32_t, Bit> arrays = arrays_of(channel);
    const Bits offset = channel.pick(module_, [](const Use& use) { return use.row; });
    const size_t bits = windows_[arrays.begin()->first][0].base.size();
    size_t most = 0, bound_bits = 0;
    Bits unbounded;
    Choices places;
    for (const auto& [array, select] : arrays) {
      most = std::max(most, windows_[array].size());
      bound_bits = std::max(bound_bits, windows_[array][0].limit.size());
      if (windows_[array][0].limit.empty()) unbounded.push_back(select);
      const uint32_t place = ports_.places[array];
      places.push_back({select, module_.keep(constant(place == kNone ? 0 : place, bits))});
    }
    Bits base, inside{bound_bits == 0 ? 1 : module_.any(unbounded)};
    for (size_t at = 0; at < most; ++at) {
      const auto pick = [&](BitView WindowInputs::* part, size_t width) {
        Choices choices;
        for (const auto& [array, select] : arrays) {
          const BitView value = at < windows_[array].size() ? windows_[array][at].*part : BitView();
          choices.push_back({select, module_.keep(resize(value, width))});
        }
        return module_.pick(choices);
      };
      if (bound_bits > 0) {
        inside.push_back(is_between(resize(offset, bound_bits + 1, true), enables,
                                    pick(&WindowInputs::first, bound_bits + 1),
                                    pick(&WindowInputs::limit, bound_bits + 1)));
      }
      const Bits own = pick(&WindowInputs::base, bits);
      base = at == 0 ? own : module_.mux(inside.back(), own, base);
    }
    return {module_.sum({{base}, {module_.pick(places)}, {resize(offset, bits, true)}}, bits),
            module_.any(inside)};
  }

 private:
  void locate(uint32_t array) {
    const Memory& memory = memories_[array];
    const SramDesign& sram = memory.sram;
    if (memory.shared()) {
      windows_[array] = window_inputs(module_, memory, sram.address_bits);
      return;
    }
    const bool lasts = memory.kind != ArrayKind::Local;
    uint32_t& bytes = lasts ? ports_.static_bytes : ports_.workspace_bytes;
    BitView& base = lasts ? statics_ : workspace_;
    if (base.empty()) {
      const BitView given = module_.input(lasts ? "sram_statics" : "sram_workspace", sram.address_bits);
      const size_t zeros = address_bits(sram.row_bytes());
      base = module_.keep(shifted(given.from(zeros), zeros, given.size()));
      bytes = sram.row_bytes();  // a load may read on past the last array
    }
    ports_.places[array] = bytes - sram.row_bytes();
    bytes += (memory.words * memory.word_bytes + sram.row_bytes() - 1) / sram.row_bytes() * sram.row_bytes();
    windows_[array] = {{base, {}, {}}};
  }

  // Those that it can reach, and when it does. Most uses name theirs, and the rest share one decoder.
  std::map<uint32_t, Bit> arrays_of(const Channel& channel) {
    std::map<uint32_t, Bits> ways;
    std::map<uint32_t, Choices> numbers;  // by family
    for (const Use& use : channel.slot->uses) {
      if (is_constant(use.bank)) {
        ways[least(use.bank) - 1].push_back(use.stage);
      } else {
        numbers[use.array].push_back({use.stage, use.bank});
      }
    }
    for (const auto& [family, choices] : numbers) {
      Bits stages;
      for (const Choice& choice : choices) stages.push_back(choice.select);
      const Bit asks = module_.any(stages);
      const Bits number = module_.pick(choices);
      for (uint32_t array = family; array < memories_.size(); ++array) {
        if (memories_[array].family == family)
          ways[array].push_back(module_.all({asks, module_.equals(number, array + 1)}));
      }
    }
    std::map<uint32_t, Bit> selects;
    for (const auto& [array, stages] : ways) selects[array] = module_.any(stages);
    return selects;
  }

  Bit is_between(BitView offset, BitView enables, BitView first, BitView limit) {
    Bits backwards = enables;
    std::reverse(backwards.begin(), backwards.end());
    const size_t bits = offset.size();
    const Bits low = module_.sum({{offset}, {resize(lowest(module_, enables), bits)}}, bits);
    const Bits high =
        module_.sum({{offset}, {resize(module_.invert(lowest(module_, backwards)), bits)}}, bits);
    return module_.all({module_.less(high, limit), module_.not_(module_.less(low, first))});
  }

  Module& module_;
  const Memories& memories_;
  std::vector<std::vector<WindowInputs>> windows_;  // by array
  SramPorts& ports_;
  BitView workspace_, statics_;
};

// The ports that can have one bank, and what each would ask of it.
struct BankChoices {
  Bits grants;
  Choices writes, enables, rows, words;
};

// The byte at an address travels in the lane of that address, modulo the port's width. So each byte of a bank
// has one lane of each port, and only a port's own bytes are rotated.
class Interconnect {
 public:
  Interconnect(Module& module, const SramDesign& sram)
      : module_(module),
        sram_(sram),
        row_start_(address_bits(sram.row_bytes())),
        rdata_(module.input("sram_rdata", sram.banks * kWordBits)),
        claimed_(sram.banks, 0),
        banks_(sram.banks) {}

  // Returns whether the port has its banks. Ports come in the order of their priority.
  Bit request(const Channel& channel, Bit pending, BitView address, BitView enables) {
    const size_t width = enables.size();
    const Bits bytes = spread(enables, address);
    Bits wanted;
    for (size_t bank = 0; bank < sram_.banks; ++bank)
      wanted.push_back(module_.any(bytes.slice(bank * kWordBytes, kWordBytes)));
    const Bit granted = module_.all({pending, module_.not_(module_.any(module_.and_(wanted, claimed_)))});
    claimed_ = module_.or_(claimed_, module_.mask(wanted, pending));

    // A port is at most half a row wide, so it runs on into the next row only from the upper half.
    const BitView row = module_.keep(address.from(row_start_));
    const BitView next =
        module_.keep(module_.sum({{row}, {resize({address[row_start_ - 1]}, row.size())}}, row.size()));
    const size_t overhang =
        width - std::min(width, size_t{1} << std::min(trailing_zeros(address), row_start_));
    const Bits lanes = rotated(module_, resize(channel.data, 8 * width), address, 8, true);
    for (size_t number = 0; number < sram_.banks; ++number) {
      BankChoices& bank = banks_[number];
      const size_t start = number * kWordBytes;
      const Bit select = module_.all({granted, wanted[number]});
      bank.grants.push_back(select);
      bank.writes.push_back({select, BitView(&channel.write, 1)});
      bank.enables.push_back({select, module_.keep(bytes.slice(start, kWordBytes))});
      bank.rows.push_back({select, start < overhang ? next : row});
      if (channel.data.empty()) continue;
      Bits word;
      for (size_t at = start; at < start + kWordBytes; ++at) word.append(lanes.slice(8 * (at % width), 8));
      bank.words.push_back({select, module_.keep(word)});
    }
    return granted;
  }

  // The bytes that were asked for in the cycle before.
  Bits reply(BitView address, size_t width) {
    const size_t zeros = std::min(trailing_zeros(address), row_start_);
    Bits asked = constant(0, zeros);
    if (zeros < row_start_) {
      asked.append(module_.drive(module_.add_register("asked", row_start_ - zeros),
                                 address.first(row_start_).from(zeros)));
    }
    const Bits covered = spread(Bits(width, 1), asked);
    Bits lanes;
    for (size_t lane = 0; lane < width; ++lane) {
      Choices bytes;
      for (size_t at = lane; at < covered.size(); at += width)
        bytes.push_back({covered[at], rdata_.slice(8 * at, 8)});
      lanes.append(module_.pick(bytes));
    }
    return rotated(module_, lanes, asked, 8, false);
  }

  void connect(Bit go) {
    Bits requests, writes, enables, rows, words;
    for (uint32_t number = 0; number < sram_.banks; ++number) {
      const BankChoices& bank = banks_[number];
      module_.name({"sram_bank", "", number});
      requests.push_back(module_.all({module_.any(bank.grants), go}));
      writes.append(module_.pick(bank.writes));
      enables.append(module_.pick(bank.enables));
      rows.append(module_.pick(bank.rows));
      words.append(bank.words.empty() ? constant(0, kWordBits) : module_.pick(bank.words));
    }
    module_.output("sram_req", requests);
    module_.output("sram_we", writes);
    module_.output("sram_be", enables);
    module_.output("sram_addr", rows);
    module_.output("sram_wdata", words);
  }

 private:
  // Over the bytes of a row.
  Bits spread(BitView enables, BitView address) {
    return rotated(module_, resize(enables, sram_.row_bytes()), address, 1, true);
  }

  Module& module_;
  const SramDesign& sram_;
  size_t row_start_;  // the lowest bit of an address that counts rows
  BitView rdata_;
  Bits claimed_;  // by bank: an earlier port wants it
  std::vector<BankChoices> banks_;
};

}  // namespace

SramPorts connect_sram(Module& module, const Memories& memories, View<Channel> channels, Stalls& stalls) {
  SramPorts ports;
  Translator translator(module, memories, channels, ports);
  Interconnect interconnect(module, memories[channels[0].slot->uses[0].array].sram);
  const Bit accepted = module.input("sram_gnt", 1)[0];
  // Then a request goes out only as its step ends, so the step never needs the word before it any longer.
  const bool is_alone = channels.size() == 1 && stalls.blocked.empty();
  for (const Channel& channel : channels) {
    module.name({"sram_port", "", static_cast<uint32_t>(ports.widths.size())});
    size_t loaded = 0, width = 0;
    for (const Use& use : channel.slot->uses) {
      width = std::max(width, std::bit_ceil(use.index.size()));
      if (use.data.empty()) loaded = std::max(loaded, use.index.size());
    }
    ports.widths.push_back(width);
    const Bits enables = channel.pick(module, [&](const Use& use) { return resize(use.index, width); });
    const auto [address, inside] = translator.translate(channel, enables);
    stalls.strays.push_back(module.all({channel.valid, module.not_(inside)}));
    const Bit pending = module.all({channel.valid, inside, is_alone ? 1 : module.not_(channel.is_served())});
    const Bit served = module.all({interconnect.request(channel, pending, address, enables), accepted});
    const Bit issued = module.all({served, stalls.go});
    stalls.blocked.push_back(module.all({pending, module.not_(served)}));
    if (!is_alone) stalls.issued.emplace_back(&channel, issued);
    if (loaded == 0) continue;
    const Bit came = module.drive(module.add_register("came", 1), {issued})[0];
    const Bits reply = interconnect.reply(address, std::bit_ceil(loaded)).first(8 * loaded);
    const Bits word = is_alone ? latest(module, came, reply) : channel.hold(module, {Choice{came, reply}});
    for (const auto& [array, wire] : channel.slot->loaded)
      module.connect(*wire, {word.first(wire->bits.size())});
  }
  interconnect.connect(stalls.go);
  return ports;
}

}  // namespace pqdse::compiler
