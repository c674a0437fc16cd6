#include "engine/static/unscheduled.hpp"

#include "engine/masking/pass.hpp"
#include "engine/static/register_files.hpp"

namespace pqdse::compiler {
namespace {

constexpr int kMaxLowerings = 4;

// By key.
std::vector<std::vector<const Write*>> writes_to(const Lowered& lowered) {
  std::vector<std::vector<const Write*>> writes(lowered.variables.size());
  for (const Body& body : lowered.bodies) {
    for (const Write& write : body.writes) writes[write.key].push_back(&write);
  }
  return writes;
}

// The constant that every write gives this bit, if none but the bit itself is given too.
std::optional<Bit> only_constant(const Code& code, View<const Write*> writes, Bit own, BitView read,
                                 size_t at) {
  std::optional<Bit> found;
  for (const Write* write : writes) {
    // A counter that steps by a multiple of 2^n keeps its low n bits.
    const bool steady =
        write->step && at < std::min<size_t>(std::countr_zero(*write->step), code.offset_bits);
    const Bit source = steady ? read[at] : write->bits[at];
    if (source == own) continue;
    if (is_signal(source) || found.value_or(source) != source) return {};
    found = source;
  }
  return found;
}

Knowledge learn(const Analysis& analysis, const Memories& memories, const Lowered& lowered, Knowledge known) {
  for (size_t array = 0; array < memories.size(); ++array)
    known.in_registers[array] = fits_registers(memories[array]) && !lowered.indexed_freely[array];
  if (!analysis.masked) find_register_files(memories, lowered, known);
  auto writes = writes_to(lowered);
  for (const Body& body : lowered.bodies) {
    for (const auto [key, value] : body.reads) {
      if (lowered.is_in_file(key)) continue;
      for (size_t at = 0; at < value->bits.size() && !writes[key].empty(); ++at) {
        if (!is_signal(value->bits[at])) continue;
        if (const auto fixed =
                only_constant(analysis.code, writes[key], lowered.variables[key]->bits[at], value->bits, at))
          known.fixed_bits[{key, at}] = *fixed;
      }
      writes[key].clear();
    }
  }
  return known;
}

bool has_key(const auto& items, Key key) {
  return std::any_of(items.begin(), items.end(), [&](const auto& item) { return item.key == key; });
}

}  // namespace

UnscheduledLogic::UnscheduledLogic(const Analysis& analysis, const ControlFlow& flow,
                                   const Memories& memories, uint32_t rows) {
  Knowledge known{std::vector<bool>(memories.size()), {}};
  for (int round = 1;; ++round) {
    lowered_.reset();
    lowered_ = std::make_unique<Lowered>(analysis.code, rows);
    if (!analysis.masked) lowered_->logic.allow_signed_products();
    lower(analysis, flow, memories, known, *lowered_);
    if (round == kMaxLowerings) break;
    Knowledge learnt = learn(analysis, memories, *lowered_, known);
    if (learnt == known) break;
    known = std::move(learnt);
  }
  const auto writes = writes_to(*lowered_);
  for (Key key = 0; key < writes.size(); ++key) {
    homes_.push_back(key);
    SmallVector<BitView, 8> assigned;
    for (const Write* write : writes[key]) assigned.push_back(write->bits);
    if (!assigned.empty()) lowered_->logic.connect(*lowered_->variables[key], assigned);
  }
  for (const Body& body : lowered_->bodies) {
    std::vector<Multiple>& counters = steps.emplace_back();
    for (const Write& write : body.writes) {
      if (!write.step) continue;
      const uint64_t step = *write.step;
      for (const Multiple& term : lowered_->forms.terms(write.before->linear))
        counters.push_back({term.unknown, step});
    }
  }
  share_registers(analysis.calls.order.size() > 1);
  if (analysis.masked) masking::mask(*analysis.masked, roots(), homes_, *lowered_);
  drop_dead_parts();
  run_in_place(*lowered_, live, homes_);
}

// What a loop hands on is often what it would take round again. Then one register holds both.
void UnscheduledLogic::share_registers(bool has_calls) {
  std::vector<Body>& bodies = lowered_->bodies;
  for (Body& body : bodies) {
    for (const Write& write : body.writes) {
      Cell& variable = *lowered_->variables[write.key];
      if (write.before || variable.operands.size() > 1) continue;
      const auto carried = std::find_if(body.writes.rbegin(), body.writes.rend(), [&](const Write& other) {
        return other.before && other.bits == write.bits;
      });
      if (carried == body.writes.rend() || homes_[carried->key] != carried->key) continue;
      // A callee or a port may write an array's word, and does not know what is live meanwhile.
      if ((has_calls && carried->key > lowered_->result) || lowered_->is_in_file(carried->key)) continue;
      const auto clobbers = [&](const Body& other) {
        return &other != &body && has_key(other.writes, carried->key) &&
               (has_key(other.reads, write.key) || View<Key>(other.outlives).contains(write.key));
      };
      if (std::any_of(bodies.begin(), bodies.end(), clobbers)) continue;
      lowered_->logic.connect(variable, {lowered_->variables[carried->key]->bits});
      homes_[write.key] = carried->key;
    }
    std::erase_if(body.writes, [&](const Write& write) { return homes_[write.key] != write.key; });
  }
}

Bits UnscheduledLogic::roots() const {
  Bits roots;
  if (const Cell* result = lowered_->variables[lowered_->result]) roots = result->bits;
  for (const RegisterFile& file : lowered_->files) {
    for (Key key = file.first; key < file.end; ++key) roots.append(lowered_->variables[key]->bits);
  }
  for (const Body& body : lowered_->bodies) {
    for (const Exit& exit : body.exits) roots.push_back(exit.predicate);
    for (const Failure& failure : body.failures) roots.push_back(failure.broken);
    for (const Request& request : body.requests) {
      if (request.store || request.is_volatile) roots.push_back(request.cell->bits[0]);
    }
  }
  return roots;
}

void UnscheduledLogic::drop_dead_parts() {
  const std::vector<Cell*>& variables = lowered_->variables;
  live.find(lowered_->logic, roots());
  for (Body& body : lowered_->bodies) {
    std::erase_if(body.requests, [&](const Request& request) { return !live.has_cell(request.cell->id); });
    std::erase_if(body.writes, [&](const Write& write) { return !live.has_cell(variables[write.key]->id); });
    for (Write& write : body.writes) {
      Bits kept;
      for (size_t at = 0; at < write.bits.size(); ++at) {
        if (live.has_bit(variables[write.key]->bits[at])) kept.push_back(write.bits[at]);
      }
      write.bits = lowered_->logic.keep(kept);
    }
  }
}

}  // namespace pqdse::compiler
