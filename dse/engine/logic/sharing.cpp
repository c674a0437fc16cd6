#include "engine/logic/sharing.hpp"

#include <map>

namespace pqdse::logic {
namespace {

// The share of its saving that a merger may spend on multiplexers, round by round. The best go first, lest a
// poor one take a turn that they need. Registers suit any partner, so they wait to see which an operator
// wants.
struct Round {
  double operators, registers;
};
constexpr Round kRounds[] = {{0.2, 0.1}, {0.5, 0.1}, {0.8, 0.8}};

// These bound the work for each cell.
constexpr size_t kMaxNeighbours = 48, kMaxStrangers = 96, kMaxFits = 4, kMaxTries = 4, kMaxDepth = 8;

constexpr uint32_t kMaxAddedLoads = 2;

// Of equal gains, the one that wastes least of its host comes first.
constexpr double kWaste = 0.001;

bool is_shareable(Kind kind) { return kind != Kind::Pick; }

// Multiplexers before a plain gate cost more than the gate.
bool pays_alone(Kind kind) { return kind == Kind::Sum || kind == Kind::Mul || kind == Kind::Register; }

class Sharer {
 public:
  Sharer(Resources& resources, Slack& slack, const Netlist& netlist, const Liveness& live, const Gates& gates)
      : resources_(resources),
        slack_(slack),
        netlist_(netlist),
        live_(live),
        gates_(gates),
        least_um2_(gates.cost(Element::Register, 1, 2).area_um2),
        facts_(resources.all.size()),
        counted_(netlist.bit_count()) {
    for (Resource& resource : resources.all) {
      set_fan_out(resource, live.fan_out(resource.cells[0]));
      if (resource.ways.size() > 1)
        slack.set_multiplexer(resource.cells[0], gates.delay(Element::Pick, resource.ways.size()));
      if (resource.kind == Kind::Mux) facts(resource).further_um2 = further_rows(resource);
      const View<uint32_t> inputs = live.inputs(resource.cells[0]);
      facts(resource).follows_registers =
          resource.kind != Kind::Register && std::all_of(inputs.begin(), inputs.end(), [&](uint32_t input) {
            return resources.of(input) && resources.of(input)->kind == Kind::Register;
          });
      count_lanes(resource);
    }
  }

  void run(Round round) {
    hosts_.clear();
    for (Facts& each : facts_) each.asked_by = nullptr;
    for (Resource& guest : resources_.all) {
      if (guest.cells.empty() || !is_shareable(guest.kind)) continue;
      const double share = guest.kind == Kind::Register ? round.registers : round.operators;
      if (!place(guest, share) && meets_strangers(guest) && has_time_for(guest, guest, true))
        hosts_[shelf(guest)].push_back(&guest);
    }
  }

 private:
  struct Facts {
    uint32_t fan_out = 1;
    double further_um2 = 0;  // of the rows of a shifter that follow this one
    uint32_t signals = 0;    // lanes of its operands that have one signal, and would need a multiplexer
    uint32_t mixed = 0;      // and those that have one already
    double unloaded_ns = 0;  // its delay, without that of its fan-out
    bool follows_registers = false;
    const Resource* asked_by = nullptr;
  };
  struct Offer {
    double gain_um2;
    Resource* host;
  };
  using Shelf = std::pair<Kind, int>;

  Facts& facts(const Resource& resource) { return facts_[&resource - resources_.all.data()]; }

  static Shelf shelf(const Resource& resource) {
    return {resource.kind, std::bit_width(resource.bits.size())};
  }

  void set_fan_out(const Resource& resource, uint32_t fan_out) {
    facts(resource).fan_out = fan_out;
    facts(resource).unloaded_ns = slack_.delay(resource.cells[0]) - gates_.delay(Element::Buffer, fan_out);
  }

  // The rows of a product with a constant are one word, so a word counts once.
  void count_lanes(const Resource& resource) {
    if (!meets_strangers(resource)) return;
    Facts& own = facts(resource);
    own.signals = own.mixed = 0;
    ++countings_;
    for (const BitView lanes : resource.slots) {
      for (const Bit bit : lanes) {
        if (bit == Resources::kMixed) {
          ++own.mixed;
        } else if (is_signal(bit)) {
          own.signals += std::exchange(counted_[bit], countings_) != countings_;
        }
      }
    }
  }

  bool meets_strangers(const Resource& resource) {
    return (pays_alone(resource.kind) && resource.area_um2 > least_um2_) || facts(resource).further_um2 > 0;
  }

  // They need no multiplexer but for their selects, once this row is shared.
  double further_rows(const Resource& first) {
    double area = 0;
    for (const Cell* row = &live_.cell(first.cells[0]); row;) {
      const Cell* before = std::exchange(row, nullptr);
      for (const uint32_t user : slack_.users(before->id)) {
        const Cell& next = live_.cell(user);
        if (next.kind == Kind::Mux && next.origin.name.stem == before->origin.name.stem &&
            live_.inputs(user).size() == 2 && resources_.of(user))
          row = &next;
      }
      if (row) area += resources_.of(row->id)->area_um2;
    }
    return area;
  }

  // Their users are mostly merged too, but not all.
  uint32_t fan_out_of(const Resource& host, const Resource& guest) {
    const auto [fewer, more] = std::minmax(facts(host).fan_out, facts(guest).fan_out);
    return more + std::min(fewer, kMaxAddedLoads);
  }

  // An estimate, to spare the fitting of those that the clock would refuse. Operands that come from registers
  // may need no multiplexer, once those are merged.
  bool has_time_for(const Resource& host, const Resource& guest, bool switched) {
    const Facts &a = facts(host), &b = facts(guest);
    const double unloaded = std::max(a.unloaded_ns, b.unloaded_ns);
    Slack::Merger merger{unloaded + gates_.delay(Element::Buffer, fan_out_of(host, guest)), 0, 0};
    if (switched && !(a.follows_registers && b.follows_registers))
      merger.multiplexer = gates_.delay(Element::Pick, host.ways.size() + guest.ways.size());
    return slack_.has_room_for(host.cells[0], guest.cells[0], merger);
  }

  bool may_join(const Resource& host, const Resource& guest, bool switched) {
    return host.takes_turns_with(guest) && has_time_for(host, guest, switched);
  }

  // With the host that gains most.
  bool place(Resource& guest, double share) {
    offers_.clear();
    const auto ask = [&](Resource* host) {
      if (!host || host == &guest || !host->is_like(guest) || host->cells.empty()) return;
      if (std::exchange(facts(*host).asked_by, &guest) == &guest || !may_join(*host, guest, false)) return;
      if (const double gain = gain_of(*host, guest, share); gain > 0) offers_.push_back({gain, host});
    };
    for_neighbours(guest, ask);
    if (meets_strangers(guest)) {
      for (const Offer each : best_strangers(guest, share)) ask(each.host);
    }
    std::ranges::sort(offers_, {}, [](Offer each) { return std::pair(-each.gain_um2, each.host); });
    const View<Offer> best = View<Offer>(offers_).first(kMaxTries);
    return std::any_of(best.begin(), best.end(), [&](Offer each) { return join(*each.host, guest, 0); });
  }

  // A stranger's operands all need multiplexers, so its counts of lanes say about what it would gain.
  SmallVector<Offer, kMaxFits + 1> best_strangers(const Resource& guest, double share) {
    SmallVector<Offer, kMaxFits + 1> best;
    const Facts& own = facts(guest);
    const uint32_t lanes = own.signals + own.mixed;
    if (resources_.input_um2 * own.signals > share * (guest.area_um2 + own.further_um2)) return best;
    if (!has_time_for(guest, guest, true)) return best;
    const auto [kind, size] = shelf(guest);
    for (auto each = hosts_.lower_bound({kind, size - 1}), end = hosts_.upper_bound({kind, size + 1});
         each != end; ++each) {
      const View<Resource*> hosts = each->second;
      for (Resource* host : hosts.from(hosts.size() - std::min(hosts.size(), kMaxStrangers))) {
        if (host->cells.empty() || !host->is_like(guest)) continue;
        const Facts& other = facts(*host);
        const double wider = std::max(1.0, 1.0 * host->bits.size() / guest.bits.size());
        const double inputs = std::min(lanes, other.signals + other.mixed) + other.signals / wider;
        const double saved =
            std::min(host->area_um2, guest.area_um2) + std::min(own.further_um2, other.further_um2);
        if (resources_.input_um2 * inputs > share * saved) continue;
        const double gain = saved - kWaste * host->area_um2 - resources_.input_um2 * inputs;
        if (best.size() == kMaxFits && gain <= best.back().gain_um2) continue;
        if (other.asked_by == &guest || !may_join(*host, guest, true)) continue;
        best.push_back({gain, host});
        for (size_t at = best.size() - 1; at > 0 && best[at - 1].gain_um2 < gain; --at)
          std::swap(best[at - 1], best[at]);
        best.resize(std::min(best.size(), kMaxFits));
      }
    }
    return best;
  }

  // The resources that have an input in common with this one, and the registers that it is copied from.
  void for_neighbours(const Resource& resource, const auto& visit) {
    size_t left = kMaxNeighbours;
    for (const Way& way : resource.ways) {
      for (const BitView operand : way.operands) {
        const Bit* signal = std::find_if(operand.begin(), operand.end(), is_signal);
        if (signal == operand.end()) continue;
        const uint32_t input = netlist_.driver(*signal);
        Resource* source = resources_.of(input);
        if (resource.kind == Kind::Register) visit(source);
        for (const uint32_t cell : source ? View<uint32_t>(source->cells) : View<uint32_t>(&input, 1)) {
          for (const uint32_t user : slack_.users(cell)) {
            Resource* neighbour = resources_.of(user);
            if (!neighbour || neighbour->kind != resource.kind) continue;
            if (left-- == 0) return;
            visit(neighbour);
          }
        }
      }
    }
  }

  double gain_of(const Resource& host, const Resource& guest, double share) {
    const double further = std::min(facts(host).further_um2, facts(guest).further_um2);
    const double most_um2 = share * (std::min(host.area_um2, guest.area_um2) + further);
    const Fit fit = resources_.fit(host, guest, most_um2);
    if (fit.overhead_um2 > most_um2 || !has_time_for(host, guest, fit.switched)) return 0;
    const double saved =
        host.area_um2 + guest.area_um2 + further - resources_.price(host, guest, fit, 1).first;
    const double gain = saved - fit.overhead_um2;
    if (fit.overhead_um2 > share * saved || (fit.switched && gain < least_um2_)) return 0;
    return gain * (1 + kWaste * guest.area_um2 / (host.area_um2 + guest.area_um2));
  }

  // If the operands of both come from registers, those are merged, which takes the multiplexers out of the
  // operator's cycle.
  void join_sources(const Resource& host, const Resource& guest, const Slots& slots, size_t depth) {
    for (size_t slot = 0; slot < guest.slots.size() && slots[slot] < host.slots.size(); ++slot) {
      const BitView ours = host.slots[slots[slot]], theirs = guest.slots[slot];
      const Resource* tried = nullptr;
      for (size_t lane = 0; lane < std::min(ours.size(), theirs.size()); ++lane) {
        const Bit a = ours[lane], b = theirs[lane];
        if (a == Resources::kMixed || b == Resources::kMixed || !resources_.are_aligned(a, b)) continue;
        Resource *first = resources_.of(netlist_.driver(a)), *second = resources_.of(netlist_.driver(b));
        if (!first || !second || first == second || std::exchange(tried, second) == second) continue;
        if (first->kind != Kind::Register || second->kind != Kind::Register) continue;
        if (first == &host || first == &guest || second == &host || second == &guest) continue;
        if (first->takes_turns_with(*second)) join(*first, *second, depth + 1);
        if (host.cells.empty() || guest.cells.empty()) return;
      }
    }
  }

  bool join(Resource& host, Resource& guest, size_t depth) {
    if (depth < kMaxDepth && !host.cells.empty() && !guest.cells.empty())
      join_sources(host, guest, resources_.match(host, guest), depth);
    if (host.cells.empty() || guest.cells.empty() || !host.takes_turns_with(guest))
      return guest.cells.empty();
    const Fit fit = resources_.fit(host, guest);
    const uint32_t fan_out = fan_out_of(host, guest);
    const auto [area, delay] = resources_.price(host, guest, fit, fan_out);
    Slack::Merger merger{delay, 0, 0};
    Bits selects;
    for (const Resource* resource : {&host, &guest}) {
      for (const Way& way : resource->ways) selects.append(way.selects);
    }
    if (fit.switched) {
      merger.multiplexer = gates_.delay(Element::Pick, host.ways.size() + guest.ways.size());
      merger.select = gates_.delay(Element::Buffer, loads_of(selects[0]) + fit.switched) +
                      gates_.delay(Element::EqualConstant, selects.size()) +
                      gates_.delay(Element::Buffer, fit.switched);
    }
    // A select that is alone on its way drives the multiplexers itself.
    Bits loaded;
    for (const Resource* resource : {&host, &guest}) {
      if (resource->ways.size() == 1 && resource->ways[0].selects.size() == 1)
        loaded.push_back(resource->ways[0].selects[0]);
    }
    const auto delay_of = [&](Bit select) {
      return gates_.delay(Element::Buffer, loads_of(select) + fit.switched + 1);
    };
    const auto bears = [&](Bit select) {
      return slack_.allows_delay(netlist_.driver(select), delay_of(select));
    };
    if (!std::all_of(loaded.begin(), loaded.end(), bears) ||
        !slack_.allows(host.cells[0], guest.cells[0], merger))
      return false;
    slack_.merge(host.cells[0], guest.cells[0], merger);
    for (const Bit select : loaded) {
      slack_.set_delay(netlist_.driver(select), delay_of(select));
      added_loads_[select] += fit.switched + 1;
    }
    set_fan_out(host, fan_out);
    facts(host).follows_registers &= facts(guest).follows_registers;
    resources_.merge(host, guest, fit, area);
    count_lanes(host);
    return true;
  }

  uint32_t loads_of(Bit select) { return live_.loads(select) + added_loads_[select]; }

  Resources& resources_;
  Slack& slack_;
  const Netlist& netlist_;
  const Liveness& live_;
  const Gates& gates_;
  double least_um2_;               // a smaller gain is not worth a multiplexer and the logic of its selects
  std::vector<Facts> facts_;       // by resource
  std::vector<uint32_t> counted_;  // by bit: the last counting that met it
  uint32_t countings_ = 0;
  std::map<Shelf, std::vector<Resource*>> hosts_;
  std::map<Bit, uint32_t> added_loads_;
  std::vector<Offer> offers_;
};

}  // namespace

void share(Resources& resources, Slack& slack, const Netlist& netlist, const Liveness& live,
           const Gates& gates) {
  Sharer sharer(resources, slack, netlist, live, gates);
  for (const Round round : kRounds) sharer.run(round);
}

}  // namespace pqdse::logic
