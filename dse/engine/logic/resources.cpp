#include "engine/logic/resources.hpp"

#include <map>
#include <numeric>

#include "engine/logic/cost.hpp"

namespace pqdse::logic {
namespace {

// A select has many loads, so it needs buffers, at this width's price.
constexpr size_t kTypicalLoads = 64;

// One lane in so many tells which terms of two sums are alike.
constexpr size_t kSampledLanes = 3;

// How a narrower operand is filled up. In most cells, upper lanes reach only upper results.
Fill fill_of(const Resource& resource) {
  if (resource.kind == Kind::Mul) return resource.negative.empty() ? Fill::Zeros : Fill::Sign;
  return resource.kind == Kind::Equal || resource.kind == Kind::Less ? Fill::Zeros : Fill::Anything;
}

Bit lane_of(BitView bits, size_t lane, Fill fill) {
  return lane < bits.size() ? bits[lane] : fill == Fill::Sign ? bits.back() : 0;
}

bool is_one_signal(Bit bit) { return is_signal(bit) && bit != Resources::kMixed; }

}  // namespace

bool Resource::takes_turns_with(const Resource& other) const {
  for (size_t at = std::min(phases.size(), other.phases.size()); at-- > 0;) {
    if (phases[at] & other.phases[at]) return false;
  }
  return true;
}

Resources::Resources(Module& module, const Liveness& live, const Gates& gates, View<Duty> duties)
    : input_um2(gates.cost(Element::Pick, 2, 1).area_um2 +
                gates.cost(Element::Buffer, kTypicalLoads, 0.5).area_um2),
      module_(module),
      live_(live),
      gates_(gates),
      numbers_(module.cell_count(), kNoResource),
      same_(module.bit_count()),
      lanes_(same_.size()),
      paired_(same_.size()) {
  std::iota(same_.begin(), same_.end(), 0);
  for (const Duty& duty : duties) numbers_[duty.cell] = live.has_cell(duty.cell) ? 0 : kNoResource;
  all.reserve(std::count(numbers_.begin(), numbers_.end(), 0));
  for (const Cell* cell : live.cells()) {
    if (numbers_[cell->id] == kNoResource) continue;
    numbers_[cell->id] = all.size();
    Resource& resource = all.emplace_back(Resource{cell->kind, {cell->id}, cell->bits});
    resource.slots.resize(cell->kind == Kind::Register ? 1 : cell->operands.size());
    resource.negative.append(cell->negative);
    resource.area_um2 = cell_cost(gates, *cell).area_um2;
    for (uint32_t lane = 0; lane < cell->bits.size(); ++lane) lanes_[cell->bits[lane]] = lane;
  }
  for (const Duty& duty : duties) {
    if (Resource* resource = of(duty.cell)) add_duty(*resource, duty);
  }
}

void Resources::add_duty(Resource& resource, const Duty& duty) {
  resource.phases.resize(std::max<size_t>(resource.phases.size(), duty.end / 64 + 1));
  for (uint32_t phase = duty.first; phase < duty.end; ++phase)
    resource.phases[phase / 64] |= uint64_t{1} << phase % 64;
  if (!duty.select) return;
  if (duty.value.empty() && !resource.ways.empty()) return resource.ways[0].selects.push_back(duty.select);
  const Cell& cell = live_.cell(duty.cell);
  const Operands operands = cell.kind == Kind::Register ? cell.operands.slice(1, 1) : cell.operands;
  Way& way = resource.ways.emplace_back(Way{{duty.select}, operands, cell.bits.size()});
  if (!duty.value.empty()) {
    Bits kept;
    for (const Bit bit : cell.bits) kept.push_back(duty.value[bit - module_.cell(duty.cell).bits[0]]);
    way.operands[0] = module_.keep<Bit>(kept);
  }
  if (resource.ways.size() == 1) {
    resource.slots = way.operands;
    return;
  }
  for (size_t slot = 0; slot < resource.slots.size(); ++slot) {
    Bits lanes = resource.slots[slot];
    widen(lanes, way.operands[slot], Fill::Anything);
    resource.slots[slot] = arena_.keep<Bit>(lanes);
  }
}

// Adds another source to each lane.
void Resources::widen(Bits& lanes, BitView more, Fill fill) const {
  const bool pads = fill != Fill::Anything;
  if (pads) lanes.resize(std::max(lanes.size(), more.size()), lane_of(lanes, lanes.size(), fill));
  const size_t both = pads ? lanes.size() : std::min(lanes.size(), more.size());
  for (size_t lane = 0; lane < both; ++lane) {
    if (same(lanes[lane]) != same(lane_of(more, lane, fill))) lanes[lane] = kMixed;
  }
  lanes.append(more.from(both));
}

// In the lanes that both have.
bool Resources::is_same(BitView a, BitView b) const {
  for (size_t lane = 0; lane < std::min(a.size(), b.size()); ++lane) {
    if (same_[a[lane]] != same_[b[lane]]) return false;
  }
  return !a.empty() && !b.empty();
}

// Whether the guest needs no new input: the host has it already, or one register is copied to the other.
bool Resources::has_source_of(const Resource& host, size_t slot, const Resource& guest, size_t guests) const {
  const bool keeps = host.kind == Kind::Register;
  for (const Way& theirs : guest.ways) {
    const BitView source = theirs.operands[guests];
    if (keeps && is_same(source, host.bits)) return true;
    for (const Way& ours : host.ways) {
      if (!is_constant(source) && is_same(source, ours.operands[slot])) return true;
      if (keeps && is_same(guest.bits, ours.operands[slot])) return true;
    }
  }
  return false;
}

// The terms of a sum may come in any order. Those that are alike are paired first.
Slots Resources::match(const Resource& host, const Resource& guest) const {
  Slots slots(guest.slots.size(), kNoResource);
  if (host.kind != Kind::Sum) {
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
  }
  struct Pair {
    int likeness;
    uint32_t ours, theirs;
  };
  SmallVector<Pair, 64> pairs;
  for (uint32_t theirs = 0; theirs < guest.slots.size(); ++theirs) {
    for (uint32_t ours = 0; ours < host.slots.size(); ++ours) {
      if (host.negative[ours] != guest.negative[theirs]) continue;
      const BitView a = host.slots[ours], b = guest.slots[theirs];
      int likeness = 0;
      for (size_t lane = 0, lanes = std::min(a.size(), b.size()); lane < lanes; lane += kSampledLanes) {
        const bool both = is_signal(a[lane]) && is_signal(b[lane]);
        likeness += both ? 1 + (a[lane] != kMixed && same(a[lane]) == same(b[lane])) : 0;
      }
      pairs.push_back({likeness, ours, theirs});
    }
  }
  std::ranges::sort(pairs, {}, [](Pair each) { return std::tuple(-each.likeness, each.theirs, each.ours); });
  for (const Pair pair : pairs) {
    if (slots[pair.theirs] == kNoResource && !slots.contains(pair.ours)) slots[pair.theirs] = pair.ours;
  }
  uint32_t next = host.slots.size();
  for (uint32_t& slot : slots) slot = slot == kNoResource ? next++ : slot;
  return slots;
}

Fit Resources::fit(const Resource& host, const Resource& guest, double most_um2) {
  Fit fit{match(host, guest)};
  uint32_t inputs = 0;
  ++fits_;
  const Fill fill = fill_of(host);
  const auto meet = [&](BitView ours, BitView theirs) {
    const bool pads = fill != Fill::Anything || ours.empty() || theirs.empty();
    const size_t lanes = pads ? std::max(ours.size(), theirs.size()) : std::min(ours.size(), theirs.size());
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Bit a = same(lane_of(ours, lane, fill)), b = same(lane_of(theirs, lane, fill));
      if (a == b && a != kMixed) continue;
      // The rows of a product with a constant are one word, which is switched once.
      const std::pair mark(fits_, is_one_signal(b) ? a : b);
      const Bit signal = is_one_signal(b) ? b : a;
      if (is_one_signal(signal) && std::exchange(paired_[signal], mark) == mark) continue;
      ++fit.switched;
      inputs += std::max(is_one_signal(a) + is_one_signal(b), 1);
    }
  };
  for (uint32_t slot = 0; slot < host.slots.size(); ++slot) {
    if (!fit.slots.contains(slot)) meet(host.slots[slot], {});
  }
  for (uint32_t theirs = 0; theirs < guest.slots.size() && inputs * input_um2 <= most_um2; ++theirs) {
    const uint32_t ours = fit.slots[theirs];
    const uint32_t before = inputs;
    meet(ours < host.slots.size() ? host.slots[ours] : BitView(), guest.slots[theirs]);
    if (inputs > before && ours < host.slots.size() && has_source_of(host, ours, guest, theirs))
      inputs = before;
  }
  fit.overhead_um2 = inputs * input_um2;
  return fit;
}

SmallVector<BitView, 16> Resources::slots_for(const Resource& host, const Resource& guest, const Fit& fit) {
  std::vector<Bits>& slots = widened_;
  slots.assign(host.slots.begin(), host.slots.end());
  for (uint32_t slot = 0; slot < host.slots.size(); ++slot) {
    if (!fit.slots.contains(slot)) widen(slots[slot], {}, Fill::Zeros);
  }
  for (uint32_t theirs = 0; theirs < guest.slots.size(); ++theirs) {
    const bool is_new = fit.slots[theirs] >= host.slots.size();
    widen(is_new ? slots.emplace_back() : slots[fit.slots[theirs]], guest.slots[theirs],
          is_new ? Fill::Zeros : fill_of(host));
  }
  SmallVector<BitView, 16> views;
  for (Bits& lanes : slots) {
    if (host.kind == Kind::Sum) lanes.resize(std::max(host.bits.size(), guest.bits.size()));
    views.push_back(lanes);
  }
  return views;
}

std::pair<double, double> Resources::price(const Resource& host, const Resource& guest, const Fit& fit,
                                           uint32_t fan_out) {
  if (host.kind == Kind::Register)
    return {std::max(host.area_um2, guest.area_um2), gates_.delay(Element::Buffer, fan_out)};
  const auto operands = slots_for(host, guest, fit);
  const Cell cell{0,        host.kind,     host.bits.size() < guest.bits.size() ? guest.bits : host.bits,
                  operands, host.negative, {}};
  return {cell_cost(gates_, cell).area_um2, cell_delay(gates_, cell, fan_out)};
}

void Resources::merge(Resource& host, Resource& guest, const Fit& fit, double area_um2) {
  host.slots = Operands(slots_for(host, guest, fit));
  for (BitView& lanes : host.slots) lanes = arena_.keep(lanes);
  host.area_um2 = area_um2;
  for (Way& way : host.ways) way.operands.resize(host.slots.size());
  for (Way& way : guest.ways) {
    SmallVector<BitView, 3> operands(host.slots.size(), {});
    for (size_t slot = 0; slot < fit.slots.size(); ++slot) operands[fit.slots[slot]] = way.operands[slot];
    host.ways.push_back({way.selects, operands, way.width});
  }
  if (host.kind == Kind::Sum) host.negative.resize(host.slots.size());
  for (size_t slot = 0; slot < guest.negative.size(); ++slot)
    host.negative[fit.slots[slot]] = guest.negative[slot];
  if (host.bits.size() < guest.bits.size())
    host.bits = arena_.keep<Bit>(joined(host.bits, guest.bits.from(host.bits.size())));
  host.phases.resize(std::max(host.phases.size(), guest.phases.size()));
  for (size_t at = 0; at < guest.phases.size(); ++at) host.phases[at] |= guest.phases[at];
  for (const uint32_t cell : std::exchange(guest.cells, {})) {
    numbers_[cell] = numbers_[host.cells[0]];
    host.cells.push_back(cell);
    for (const Bit bit : live_.cell(cell).bits) same_[bit] = host.bits[lanes_[bit]];
  }
}

// All the operands, one after another. Lanes on which the ways agree in the same manner share a multiplexer.
Bits Resources::choose(const Resource& resource, View<const Way*> ways) {
  struct Group {
    Bits places;
    std::vector<Bits> values;  // by source
  };
  std::map<std::vector<uint32_t>, Group> groups;  // by the source of each way
  const bool is_comparison = resource.kind == Kind::Equal || resource.kind == Kind::Less;
  std::vector<uint32_t> pattern(ways.size());
  Bits chosen, sources;
  auto latest = groups.end();  // the next lane is mostly like this one
  for (size_t slot = 0; slot < resource.slots.size(); ++slot) {
    for (size_t lane = 0; lane < resource.slots[slot].size(); ++lane) {
      sources.clear();
      for (size_t at = 0; at < ways.size(); ++at) {
        pattern[at] = kNoResource;
        if (lane >= ways[at]->width && !is_comparison) continue;
        const Bit bit = same_[lane_of(ways[at]->operands[slot], lane, fill_of(resource))];
        pattern[at] = std::find(sources.begin(), sources.end(), bit) - sources.begin();
        if (pattern[at] == sources.size()) sources.push_back(bit);
      }
      chosen.push_back(sources.empty() ? 0 : sources[0]);
      if (sources.size() < 2) continue;
      if (latest == groups.end() || latest->first != pattern) latest = groups.try_emplace(pattern).first;
      Group& group = latest->second;
      group.places.push_back(chosen.size() - 1);
      group.values.resize(sources.size());
      for (size_t at = 0; at < sources.size(); ++at) group.values[at].push_back(sources[at]);
    }
  }
  for (const auto& [sourced, group] : groups) {
    Choices choices;
    for (size_t at = 0; at < ways.size(); ++at) {
      if (sourced[at] == kNoResource) continue;
      for (const Bit select : ways[at]->selects) choices.push_back({select, group.values[sourced[at]]});
    }
    const Bits picked = module_.pick(choices);
    for (size_t at = 0; at < picked.size(); ++at) chosen[group.places[at]] = picked[at];
  }
  return chosen;
}

uint32_t Resources::build(const Resource& resource, Bit advance, const Origin& origin) {
  if (built_.empty()) built_ = same_;
  const bool keeps = resource.kind == Kind::Register;
  SmallVector<const Way*, 16> ways;
  Bits selects;
  for (const Way& way : resource.ways) {
    if (keeps && is_same(way.operands[0], resource.bits)) continue;
    ways.push_back(&way);
    selects.append(way.selects);
  }
  module_.origin = {{origin.name.stem, "_turn"}, origin.section, origin.place};
  const Bits chosen = choose(resource, ways);
  const Bit enable = keeps ? module_.all({module_.any(selects), advance}) : 0;
  Cell& cell = module_.declare(resource.kind, resource.bits.size(), {origin.name.stem, "_shared"});
  for (size_t lane = 0; lane < resource.bits.size(); ++lane) built_[resource.bits[lane]] = cell.bits[lane];
  if (keeps) {
    module_.drive(cell, chosen, enable);
    return cell.id;
  }
  SmallVector<BitView, 16> operands;
  BitView rest = chosen;
  for (const BitView lanes : resource.slots) {
    operands.push_back(rest.first(lanes.size()));
    rest = rest.from(lanes.size());
  }
  module_.connect(cell, operands);
  cell.negative = module_.keep<Bit>(resource.negative);
  return cell.id;
}

void Resources::rewire() {
  const auto stays = [&](Bit bit) { return bit >= built_.size() || built_[bit] == bit; };
  const auto rewire = [&](BitView bits) {
    if (std::all_of(bits.begin(), bits.end(), stays)) return bits;
    Bits changed = bits;
    for (Bit& bit : changed) bit = rewired(bit);
    return module_.keep<Bit>(changed);
  };
  for (uint32_t id = 0; id < module_.cell_count(); ++id) {
    SmallVector<BitView, 16> operands = module_.cell(id).operands;
    bool changed = false;
    for (BitView& operand : operands) {
      const Bit* before = operand.begin();
      operand = rewire(operand);
      changed |= operand.begin() != before;
    }
    if (changed) module_.edit(id).operands = module_.keep<BitView>(operands);
  }
  for (Port& port : module_.outputs) port.bits = rewire(port.bits);
  module_.forget();
}

}  // namespace pqdse::logic
