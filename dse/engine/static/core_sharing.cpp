// The part of Core that merges cells, and keeps account of who then uses them.
#include "engine/logic/sharing.hpp"
#include "engine/static/core.hpp"

namespace pqdse::compiler {

bool Core::share(const Gates& gates, double sram_access_ns, double room) {
  const std::vector<Duty> duties = roster_.duties(module, result_register_);
  Resources resources(module, live, gates, duties);
  Slack slack(live, timings(gates, sram_access_ns), room);
  logic::share(resources, slack, module, live, gates);
  std::vector<std::vector<std::pair<uint32_t, uint32_t>>> uses(resources.all.size());
  for (const Duty& duty : duties) {
    const Resource* resource = resources.of(duty.cell);
    if (resource && resource->cells.size() > 1 && duty.select)
      uses[resource - resources.all.data()].emplace_back(duty.cell, roster_.body_of(duty.first));
  }
  if (std::ranges::all_of(uses, [](const auto& each) { return each.empty(); })) return false;
  for (size_t at = 0; at < uses.size(); ++at) {
    if (!uses[at].empty()) add_shared(resources, resources.all[at], uses[at]);
  }
  resources.rewire();
  for (Bit& bit : ports.multiplexed) bit = resources.rewired(bit);
  find_live_cells();
  return true;
}

// `uses` are its cells, each with a body that it works for. Its section is charged for one use in each pass.
void Core::add_shared(Resources& resources, const Resource& resource,
                      View<std::pair<uint32_t, uint32_t>> uses) {
  // A variable's register is charged in every cycle, with the rest of the controller.
  const auto is_variable = [&](const auto& use) {
    return module.cell(use.first).origin.section == Module::kControl;
  };
  const auto* variable = std::find_if(uses.begin(), uses.end(), is_variable);
  const uint32_t first = module.cell_count();
  if (variable != uses.end()) {
    resources.build(resource, ports.advance, module.cell(variable->first).origin);
    return;
  }
  const uint32_t shared = resources.build(resource, ports.advance, module.cell(uses[0].first).origin);
  for (const auto& [cell, body] : uses.from(1)) reuses.push_back({shared, body});
  // Of a multiplexer, the way that opens and the way that closes work.
  const double part = 2.0 / static_cast<double>(uses.size());
  for (uint32_t multiplexer = first; multiplexer < shared; ++multiplexer) {
    reuses.push_back({multiplexer, uses[0].second, -1});
    for (const auto& [cell, body] : uses) reuses.push_back({multiplexer, body, part});
  }
}

}  // namespace pqdse::compiler
