#include "engine/masking/pass.hpp"

#include <map>
#include <unordered_set>

#include "engine/masking/generator.hpp"
#include "engine/masking/operators.hpp"
#include "engine/masking/taint.hpp"
#include "engine/masking/variable.hpp"

namespace pqdse::masking {
namespace {

using Keepings = std::map<Key, std::vector<Keeping>>;

// All the secret logic, in shares. The bodies do not know of it until commit().
class Translation {
 public:
  Translation(const Scheme& scheme, const Liveness& live, const std::vector<bool>& secret,
              const std::vector<Key>& homes, Lowered& lowered, Keepings keepings)
      : scheme_(scheme),
        live_(live),
        secret_(secret),
        homes_(homes),
        lowered_(lowered),
        logic_(lowered.logic),
        gadgets_(logic_, scheme.shares),
        signals_(secret.size()) {
    add_arguments();
    add_variables(std::move(keepings));
    std::map<uint32_t, uint32_t> to_shares;  // by a request's cell: its array
    for (const Body& body : lowered.bodies) {
      for (const Request& request : body.requests) {
        if (!scheme.arrays[request.array].empty()) to_shares[request.cell->id] = request.array;
      }
    }
    for (const Cell* cell : live.cells()) {
      logic_.origin = cell->origin;
      if (to_shares.contains(cell->id)) {
        add_requests(*cell, to_shares[cell->id]);
      } else if (cell->kind != Kind::Variable && is_secret(cell->bits)) {
        add_operator(*cell);
      }
    }
  }

  // The bits of variables that are better kept as gadgets. Only for a translation that has none such.
  Keepings better_keepings() const {
    Keepings found;
    for_writes([&](const Body& body, const Write& write) {
      const Word word = written(write);
      if (!keeps_products(body, write) || std::ranges::none_of(word, &Signal::pending)) return;
      std::vector<Keeping>& keeping = found[write.key];
      keeping.resize(word.size());
      for (size_t at = 0; at < word.size(); ++at)
        keeping[at] = word[at].pending ? Keeping::Gadget : keeping[at];
    });
    // Every write counts, since a multiplexer joins them all before the register.
    for_writes([&](const Body&, const Write& write) {
      if (!found.contains(write.key)) return;
      const Word word = written(write);
      for (size_t at = 0; at < word.size(); ++at) {
        Keeping& keeping = found[write.key][at];
        const Bit own = variables_.at(write.key).value[at].value[0];
        if (keeping == Keeping::Gadget && reaches(own, word[at])) keeping = Keeping::FedBack;
      }
    });
    return found;
  }

  void commit() {
    std::map<Key, SmallVector<BitView, 4>> assigned;
    for_writes([&](const Body& body, Write& write) {
      logic_.origin = lowered_.variables[write.key]->origin;
      write.bits =
          logic_.keep<Bit>(variables_.at(write.key).stored(written(write), keeps_products(body, write)));
      assigned[write.key].push_back(write.bits);
    });
    for (Key key = 0; key < homes_.size(); ++key) {
      if (!lowered_.variables[key] || !variables_.contains(homes_[key])) continue;
      Cell* cell = variables_.at(homes_[key]).cell;
      if (homes_[key] != key) {
        assigned[key] = {cell->bits};
        cell = &logic_.declare(Kind::Variable, cell->bits.size(), lowered_.variables[key]->origin.name);
      }
      logic_.connect(*(lowered_.variables[key] = cell), assigned[key]);
    }
    for (Body& body : lowered_.bodies) commit_requests(body);
    for (const auto& [position, cell] : arguments_) lowered_.arguments[position] = cell;
    if (gadgets_.count) lowered_.arguments[scheme_.seed] = &logic_.declare(Kind::Variable, kSeedBits, "seed");
  }

 private:
  bool is_secret(BitView bits) const {
    return std::ranges::any_of(bits, [&](Bit bit) { return secret_[bit]; });
  }

  static bool keeps_products(const Body& body, const Write& write) { return write.before && body.again(); }

  void for_writes(const auto& visit) const {
    for (Body& body : lowered_.bodies) {
      for (Write& write : body.writes) {
        if (variables_.contains(write.key)) visit(body, write);
      }
    }
  }

  // What is public beside arithmetic shares is a multiple of q, or a factor. So every share has it.
  Word read(BitView bits) const {
    Word word = public_word(bits);
    for (size_t at = 0; at < bits.size(); ++at) {
      if (secret_[bits[at]]) {
        word[at] = signals_[bits[at]];
      } else if (scheme_.modulus.value) {
        word[at].value.fill(bits[at]);
      }
    }
    return word;
  }

  Word written(const Write& write) const {
    const BitView variable = lowered_.variables[write.key]->bits;
    Bits bits = resize(write.bits, variable.size());
    for (size_t at = 0; at < bits.size(); ++at) bits[at] = live_.has_bit(variable[at]) ? bits[at] : 0;
    return read(bits);
  }

  void define_share(BitView bits, uint32_t share, BitView made) {
    for (size_t at = 0; at < bits.size(); ++at) {
      signals_[bits[at]].secret = true;
      signals_[bits[at]].value[share] = made[at];
    }
  }

  // Whether `source` gets to the first share of `signal` within a cycle.
  bool reaches(Bit source, const Signal& signal) const {
    Bits waiting{signal.value[0], signal.pending ? signal.a[0] : 0, signal.pending ? signal.b[0] : 0};
    std::unordered_set<Bit> seen;
    for (size_t next = 0; next < waiting.size(); ++next) {
      const Bit bit = waiting[next];
      if (bit == source) return true;
      const Cell& cell = logic_.cell(logic_.driver(bit));
      if (bit < source || !is_lanewise(cell.kind) || !seen.insert(bit).second) continue;
      for (const BitView operand : cell.operands.from(is_select(cell.kind, 0)))
        waiting.push_back(operand[bit - cell.bits[0]]);
    }
    return false;
  }

  void add_arguments() {
    for (size_t position = 0; position < scheme_.arguments.size(); ++position) {
      const Cell* plain = lowered_.arguments[position];
      for (uint32_t share = 0; plain && share < scheme_.arguments[position].size(); ++share) {
        Cell& cell = logic_.declare(Kind::Variable, plain->bits.size(), plain->origin.name);
        arguments_[scheme_.arguments[position][share]] = &cell;
        define_share(plain->bits, share, cell.bits);
      }
    }
  }

  void add_variables(Keepings keepings) {
    keepings.erase(homes_[lowered_.result]);  // the host reads its register
    for (Key key = 0; key < homes_.size(); ++key) {
      const Cell *plain = lowered_.variables[key], *home = lowered_.variables[homes_[key]];
      if (!plain || !is_secret(home->bits)) continue;
      logic_.origin = home->origin;
      keepings[homes_[key]].resize(home->bits.size());
      const MaskedVariable& variable =
          variables_.try_emplace(homes_[key], gadgets_, home->origin.name, keepings[homes_[key]])
              .first->second;
      for (size_t at = 0; at < plain->bits.size(); ++at) signals_[plain->bits[at]] = variable.value[at];
    }
  }

  void add_requests(const Cell& cell, uint32_t array) {
    const Word data = gadgets_.settled(read(cell.operands[Request::kData]));
    for (uint32_t share = 0; share < scheme_.shares; ++share) {
      const Bits part = share_of(data, share);
      SmallVector<BitView, 8> operands = cell.operands;
      operands[Request::kData] = part;
      Cell& made = logic_.declare(cell.kind, cell.bits.size());
      logic_.connect(made, operands);
      requests_[cell.id].push_back(&made);
      if (cell.kind == Kind::Load) define_share(cell.bits, share, made.bits);
    }
    if (cell.kind == Kind::Store || !scheme_.refreshed[array]) return;
    const Word fresh = gadgets_.refreshed(read(cell.bits));
    for (size_t at = 0; at < fresh.size(); ++at) signals_[cell.bits[at]] = fresh[at];
  }

  void commit_requests(Body& body) {
    std::vector<Request> requests;
    for (const Request& plain : body.requests) {
      if (!requests_.contains(plain.cell->id)) requests.push_back(plain);
      for (uint32_t share = 0; requests_.contains(plain.cell->id) && share < scheme_.shares; ++share) {
        Request& request = requests.emplace_back(plain);
        request.cell = requests_.at(plain.cell->id)[share];
        request.array = scheme_.arrays[plain.array][share];
      }
    }
    body.requests = std::move(requests);
  }

  // Its public lanes stay in the cell that it was.
  void add_operator(const Cell& cell) {
    const auto secret_part = [&](BitView bits) {
      Bits kept;
      for (size_t at = 0; at < bits.size(); ++at) {
        if (!is_lanewise(cell.kind) || secret_[cell.bits[at]]) kept.push_back(bits[at]);
      }
      return kept;
    };
    const Bits outputs = secret_part(cell.bits);
    std::vector<Word> operands;
    for (const BitView operand : cell.operands)
      operands.push_back(read(is_select(cell.kind, operands.size()) ? Bits(operand) : secret_part(operand)));
    if (scheme_.modulus.value) return copy_for_each_share(cell, outputs, operands);
    const Word result = masked_operator(gadgets_, cell, std::move(operands));
    Word much_used(result.size());
    for (size_t at = 0; at < result.size(); ++at) {
      if (live_.loads(outputs[at]) > 1) much_used[at] = result[at];
    }
    much_used = gadgets_.settled(much_used);
    for (size_t at = 0; at < result.size(); ++at)
      signals_[outputs[at]] = live_.loads(outputs[at]) > 1 ? much_used[at] : result[at];
  }

  void copy_for_each_share(const Cell& cell, BitView outputs, const std::vector<Word>& operands) {
    for (uint32_t share = 0; share < scheme_.shares; ++share) {
      SmallVector<BitView, 8> parts;
      for (const Word& operand : operands) parts.push_back(logic_.keep<Bit>(share_of(operand, share)));
      define_share(outputs, share, logic_.add(cell.kind, parts, outputs.size(), cell.negative));
    }
  }

  const Scheme& scheme_;
  const Liveness& live_;
  const std::vector<bool>& secret_;
  const std::vector<Key>& homes_;
  Lowered& lowered_;
  Arithmetic& logic_;
  Gadgets gadgets_;
  std::vector<Signal> signals_;                            // by secret bit of the plain logic
  std::map<Key, MaskedVariable> variables_;                // those that are their own home
  std::map<uint32_t, Cell*> arguments_;                    // by position
  std::map<uint32_t, std::vector<const Cell*>> requests_;  // by the plain cell: one for each share
};

}  // namespace

void mask(const Scheme& scheme, BitView roots, const std::vector<Key>& homes, Lowered& lowered) {
  Liveness live;
  live.find(lowered.logic, roots);
  const std::vector<bool> secret = secret_bits(scheme, live, homes, lowered);
  Translation plain(scheme, live, secret, homes, lowered, {});
  // At second order two probes could pool what each sees of the other's gadget in two cycles.
  const Keepings keepings = scheme.shares == 2 ? plain.better_keepings() : Keepings();
  if (keepings.empty()) return plain.commit();
  Translation(scheme, live, secret, homes, lowered, keepings).commit();
}

void keep_gadgets_whole(const Liveness& live, const Gates& gates, std::vector<double>& delays) {
  // The random bit's own buffers, and the longest way through a first half.
  const double first_half =
      gates.delay(Element::Buffer, 16) + 2 * gates.delay(Element::Xor) + gates.delay(Element::And);
  std::vector<bool> inside(delays.size());
  for (const Cell* cell : live.cells()) {
    if (cell->kind == Kind::Variable) continue;
    const bool follows = std::ranges::any_of(live.inputs(cell->id), [&](uint32_t id) { return inside[id]; });
    inside[cell->id] = cell->kind == Kind::Random || (follows && cell->kind != Kind::Fence);
    if (follows || inside[cell->id]) delays[cell->id] = cell->kind == Kind::Random ? first_half : 0;
  }
}

}  // namespace pqdse::masking
