#include "engine/static/pipeline.hpp"

#include "engine/static/guards.hpp"

namespace pqdse::compiler {

Pipelines::Pipelines(Module& module, const Datapath& datapath, const Memories& memories,
                     const PortPools& pools, const std::vector<Schedule>& schedules, View<BitView> arguments)
    : module_(module),
      datapath_(datapath),
      lowered_(*datapath.logic),
      memories_(memories),
      pools_(pools),
      registers_(lowered_.variables.size()),
      copies_(lowered_.logic.cell_count()),
      held_(copies_.size()),
      entries_(datapath.flow.regions.size() + 1),
      assignments_(registers_.size()) {
  add_registers(arguments);
  for (size_t at = 0; at < schedules.size(); ++at) build(datapath.regions.graphs[at], schedules[at]);
  std::stable_sort(slots.begin(), slots.end(), [](const Slot& a, const Slot& b) {
    return std::pair(a.array, a.place.number) < std::pair(b.array, b.place.number);
  });
  for (const RegisterFile& file : lowered_.files) connect_file(file);
  for (const Key key : assigned_) {
    module.section(Module::kControl, {lowered_.variables[key]->origin.name.stem, "_next"});
    Bits stages;
    for (const Choice& choice : assignments_[key]) stages.push_back(choice.select);
    const Bit enable = module.any(stages);
    module.drive_on_advance(*registers_[key], module.pick(assignments_[key]), enable);
  }
  // Nothing assigns a variable that only a region reads which is never entered.
  for (Key key = 0; key < registers_.size(); ++key) {
    if (registers_[key] && assignments_[key].empty())
      module.drive_on_advance(*registers_[key], constant(0, registers_[key]->bits.size()), 1);
  }
}

void Pipelines::assign(Key key, Choice choice) {
  if (assignments_[key].empty()) assigned_.push_back(key);
  assignments_[key].push_back(choice);
}

void Pipelines::add_registers(View<BitView> arguments) {
  for (size_t position = 0; position < arguments.size(); ++position) {
    if (const Cell* cell = lowered_.arguments[position]) held_[cell->id] = arguments[position];
  }
  const std::vector<Cell*>& variables = lowered_.variables;
  Bits keys;
  for (Key key = 0; key < variables.size(); ++key) {
    if (variables[key] && datapath_.logic.live.has_cell(variables[key]->id)) keys.push_back(key);
  }
  std::sort(keys.begin(), keys.end(), [&](Key a, Key b) { return variables[a]->id < variables[b]->id; });
  module_.section(Module::kControl);
  for (const Key key : keys) {
    if (datapath_.logic.home(key) != key) continue;
    registers_[key] =
        &module_.add_register({variables[key]->origin.name.stem, "_reg"}, variables[key]->bits.size());
  }
  for (const Key key : keys) held_[variables[key]->id] = registers_[datapath_.logic.home(key)]->bits;
}

Bits Pipelines::result() const {
  const Cell* variable = lowered_.variables[lowered_.result];
  return variable ? Bits(held_[variable->id]) : constant(0, datapath_.analysis.code.top.result_width);
}

Bit Pipelines::connect_stages(Bit start) {
  entries_[0].push_back(start);
  for (size_t at = 0; at < stages_.size(); ++at) {
    module_.section(Module::kControl, "enter");
    const Bit enters = module_.any(entries_[lowered_.bodies[at].region]);
    const BitView stages = stages_[at]->bits;
    module_.drive_on_advance(*stages_[at], joined({enters}, stages.first(stages.size() - 1)), 1, Reset::Yes);
  }
  module_.name("finish");
  return module_.any(entries_.back());
}

// A cell's bits in this cycle. Adds the registers that keep them so long.
BitView Pipelines::held_until(uint32_t id, int32_t cycle) {
  Copies& copies = copies_[id];
  copies.last_read = std::max(copies.last_read, cycle);
  size_t depth =
      copies.expires < 0 || cycle <= copies.expires ? 0 : (cycle - copies.expires - 1) / interval_ + 1;
  if (copies.steady) depth = std::min<size_t>(depth, 1);
  for (size_t size = copies.chain.size(); size <= depth; ++size) {
    module_.section(sections.back());
    // A shared cell gives a steady value only in its own stage.
    const Bit enable =
        interval_ > 1 || copies.steady ? stages_.back()->bits[copies.expires + (size - 1) * interval_] : 1;
    const Name name(lowered_.logic.cell(id).origin.name.stem, "_q", size);
    copies.chain.push_back(module_.delayed(name, copies.chain.back(), enable));
  }
  return copies.chain[depth];
}

// The datapath's bits as they are in this cycle of the region.
void Pipelines::append_at(BitView bits, int32_t cycle, SmallVector<Bit, 256>& found) {
  found.append(bits);
  uint32_t driver = 0;
  const Bit* held = nullptr;
  for (Bit *bit = found.end() - bits.size(), *const end = found.end(); bit != end; ++bit) {
    if (!is_signal(*bit)) continue;
    if (const uint32_t next = lowered_.logic.driver(*bit); next != driver)
      held = held_until(driver = next, cycle).begin();
    *bit = held[datapath_.positions[*bit]];
  }
}

Slot& Pipelines::slot_at(SlotNumber place) {
  const uint32_t found = slot_index_.find_or_add(mix(place.pool, place.number), slots.size(),
                                                 [&](uint32_t other) { return slots[other].place == place; });
  if (found == slots.size()) slots.push_back({pools_.pools[place.pool].array, place});
  return slots[found];
}

void Pipelines::add_operation(const RegionGraph& graph, const Schedule& schedule, uint32_t number) {
  const Operation& operation = graph.operations[number];
  const Cell& cell = *operation.cell;
  const int32_t cycle = schedule.times[number];
  Copies& copies = copies_[cell.id];
  copies.chain.clear();
  copies.steady = operation.steady;
  copies.last_read = -1;
  if (operation.is_variable) {
    copies.expires = operation.write == kNone ? -1 : schedule.write_times[operation.write];
    return copies.chain.push_back(held_[cell.id]);
  }
  SmallVector<Bit, 256> bits;
  for (const BitView operand : cell.operands) append_at(operand, cycle, bits);
  SmallVector<BitView, 8> operands = cell.operands;
  BitView rest = operation.request == kNone ? BitView(bits) : module_.keep(bits);
  for (BitView& operand : operands) {
    operand = rest.first(operand.size());
    rest = rest.from(operand.size());
  }
  module_.origin = {cell.origin.name, sections.back(), cell.origin.place};
  copies.expires = cycle;
  if (operation.is_fence) return copies.chain.push_back(module_.keep(operands[0]));
  if (cell.kind == Kind::Random) {
    Cell& wire = module_.declare(Kind::Wire, cell.bits.size());
    draws.push_back({&wire, cell.origin.name.number, sections.size(), cycle % interval_, interval_ == 1});
    return copies.chain.push_back(wire.bits);
  }
  if (operation.request == kNone) {
    const size_t known = module_.cell_count();
    const BitView made = module_.add(cell.kind, operands, cell.bits.size(), cell.negative);
    if (module_.cell_count() == known) reuses.push_back({module_.driver(made[0]), sections.size() - 1});
    roster.work(module_.driver(made[0]), stages_.back()->bits[cycle], cycle, cycle);
    return copies.chain.push_back(made);
  }

  const Request& request = graph.body.requests[operation.request];
  copies.expires += memories_[request.array].latency;
  Slot& slot = slot_at(schedule.slots[operation.request]);
  slot.uses.push_back({request.array, stages_.back()->bits[cycle], operands[Request::kPredicate][0],
                       operands[Request::kBank], operands[Request::kRow], operands[Request::kData],
                       operands[Request::kIndex]});
  if (request.store) return;
  auto wire = std::find_if(slot.loaded.begin(), slot.loaded.end(), [&](const auto& each) {
    return each.first == request.array && each.second->bits.size() == cell.bits.size();
  });
  if (wire == slot.loaded.end()) {
    module_.section(sections.back(), {memories_[request.array].name.c_str(), "_word"});
    wire = slot.loaded.emplace(wire, request.array, &module_.declare(Kind::Wire, cell.bits.size()));
  }
  copies.chain.push_back(wire->second->bits);
}

// Tells the roster how long the registers with this operation's value are needed.
void Pipelines::enrol(const Operation& operation) {
  const Copies& copies = copies_[operation.id];
  if (operation.is_variable && !copies.chain[0].empty()) {
    const int32_t last = copies.expires < 0 ? copies.last_read : std::min(copies.last_read, copies.expires);
    roster.read(module_.driver(copies.chain[0][0]), last);
  }
  int32_t taken = copies.expires;
  for (const BitView held : copies.chain.from(1)) {
    const int32_t last = copies.steady ? copies.last_read : std::min(copies.last_read, taken + interval_);
    roster.work(module_.driver(held[0]), stages_.back()->bits[taken], taken + 1, last);
    taken += interval_;
  }
}

void Pipelines::add_guards(const RegionGraph& graph, const Schedule& schedule) {
  const BitView stages = stages_.back()->bits;
  // Its predicate, then its address.
  const auto request_at = [&](uint32_t number, int32_t cycle) {
    SmallVector<Bit, 256> found;
    for (const BitView operand : graph.body.requests[number].cell->operands.first(Request::kData))
      append_at(operand, cycle, found);
    return found;
  };
  for (const Overtaking& each : find_overtakings(datapath_, memories_, graph, schedule)) {
    const int32_t cycle = schedule.times[graph.of_request[each.earlier]] + 1;
    const int32_t behind = cycle - each.distance * schedule.interval;
    const auto earlier = request_at(each.earlier, cycle), later = request_at(each.later, behind);
    module_.section(sections.back(), "collides");
    const Bit same = module_.equal(earlier.from(1), later.from(1));
    failures.push_back(
        {each.assumption, module_.all({stages[cycle], stages[behind], earlier[0], later[0], same})});
  }
}

void Pipelines::build(const RegionGraph& graph, const Schedule& schedule) {
  const Body& body = graph.body;
  const std::string& name = datapath_.flow.regions[body.region].name;
  sections.push_back(module_.add_section(name));
  module_.section(Module::kControl);
  const BitView stages =
      stages_.emplace_back(&module_.add_register({name.c_str(), "_stage"}, schedule.length))->bits;
  interval_ = schedule.interval;
  roster.begin(body, schedule);
  for (uint32_t number = 0; number < graph.operations.size(); ++number)
    add_operation(graph, schedule, number);
  SmallVector<Bit, 256> found;
  for (size_t at = 0; at < body.writes.size(); ++at) {
    const Key key = body.writes[at].key;
    found.clear();
    append_at(body.writes[at].bits, schedule.write_times[at], found);
    Bits value = lowered_.variables[key]->bits;
    const Bit* next = found.begin();
    for (Bit& bit : value) bit = datapath_.logic.live.has_bit(bit) ? *next++ : 0;
    const Key home = datapath_.logic.home(key);
    assign(home, {stages[schedule.write_times[at]], module_.keep(value)});
    const auto [stage, kept] = assignments_[home].back();
    // A register file's ports use its registers too, so they are shared with nothing.
    if (!lowered_.is_in_file(home)) roster.write(registers_[home]->id, stage, kept, schedule.write_times[at]);
  }
  for (const auto [target, predicate] : body.exits) {
    const int32_t cycle = (target == body.region ? schedule.interval : schedule.handover()) - 1;
    found.clear();
    append_at({predicate}, cycle, found);
    module_.section(Module::kControl, {name.c_str(), target == body.region ? "_again" : "_ends"});
    (target == kFinish ? entries_.back() : entries_[target])
        .push_back(module_.all({stages[cycle], found[0]}));
  }
  add_guards(graph, schedule);
  for (const auto [assumption, broken] : body.failures) {
    found.clear();
    append_at({broken}, schedule.length - 1, found);
    module_.section(Module::kControl, {name.c_str(), "_fails"});
    failures.push_back({assumption, module_.all({stages.back(), found[0]})});
  }
  for (const Operation& operation : graph.operations) enrol(operation);
}

}  // namespace pqdse::compiler
