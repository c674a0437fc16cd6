#include "engine/static/register_files.hpp"

#include "engine/logic/liveness.hpp"

namespace pqdse::compiler {
namespace {

// Multiplexers choose among all its words, so they grow with it. Few words are quickly moved.
constexpr uint32_t kMostBytes = 512;
constexpr uint32_t kFewestWords = 8;

// The cell of this kind whose bits these are, or null.
const Cell* whole_cell(const Netlist& logic, BitView bits, Kind kind) {
  if (bits.empty()) return nullptr;
  const Cell& cell = logic.cell(logic.driver(bits[0]));
  return cell.kind == kind && cell.bits == bits ? &cell : nullptr;
}

struct Copies {
  uint32_t out = 0, in = 0;
};

Copies count_copies(const Netlist& logic, const Body& body, uint32_t array) {
  Bits taken;
  for (const Write& write : body.writes) {
    if (const Cell* load = whole_cell(logic, write.bits, Kind::Load)) taken.push_back(load->id);
  }
  Copies copies;
  for (const Request& request : body.requests) {
    if (request.array != array) continue;
    copies.out += taken.contains(request.cell->id);
    copies.in += whole_cell(logic, request.cell->operands[Request::kData], Kind::Variable) != nullptr;
  }
  return copies;
}

class Coalescer {
 public:
  Coalescer(Lowered& lowered, const Liveness& live, std::vector<Key>& homes)
      : lowered_(lowered), homes_(homes), before_(lowered.bodies.size()), users_(homes.size()) {
    std::map<uint32_t, uint32_t> numbers;  // by region
    for (uint32_t at = 0; at < before_.size(); ++at) numbers[lowered.bodies[at].region] = at;
    for (Key key = 0; key < homes.size(); ++key) {
      if (lowered.variables[key]) keys_[lowered.variables[key]->id] = key;
    }
    std::vector<uint32_t> visitors(lowered.logic.cell_count(), kNone);
    for (uint32_t at = 0; at < before_.size(); ++at) {
      for (const Exit& exit : lowered.bodies[at].exits) {
        if (exit.region != kFinish) before_[numbers.at(exit.region)].push_back(at);
      }
      find_uses(at, live, visitors);
    }
  }

  void run() {
    for (const RegisterFile& file : lowered_.files) {
      std::vector<std::pair<Key, Key>> copies;
      for (const Body& body : lowered_.bodies) {
        for (const Write& write : body.writes) {
          if (const Key source = copied(write); file.holds(source) && write.key < lowered_.result)
            copies.emplace_back(source, write.key);
        }
      }
      for (const auto& [word, copy] : copies) {
        if (homes_[copy] == copy && homes_[lowered_.result] != copy && !meet(file, word, copy))
          merge(word, copy);
      }
    }
  }

 private:
  void find_uses(uint32_t at, const Liveness& live, std::vector<uint32_t>& visitors) {
    const Body& body = lowered_.bodies[at];
    std::vector<uint32_t> pending;
    const auto add = [&](uint32_t id) {
      if (id && std::exchange(visitors[id], at) != at) pending.push_back(id);
    };
    for (const Request& request : body.requests) add(request.cell->id);
    for (const Exit& exit : body.exits) add(lowered_.logic.driver(exit.predicate));
    for (const Failure& failure : body.failures) add(lowered_.logic.driver(failure.broken));
    for (const Write& write : body.writes) {
      for (const Bit bit : write.bits) add(lowered_.logic.driver(bit));
    }
    while (!pending.empty()) {
      const uint32_t id = pending.back();
      pending.pop_back();
      if (const auto key = keys_.find(id); key != keys_.end()) {
        users_[homes_[key->second]].push_back(at);
      } else {
        for (const uint32_t input : live.inputs(id)) add(input);
      }
    }
  }

  // The register that a write only copies, or kNone.
  Key copied(const Write& write) const {
    const Cell* cell = whole_cell(lowered_.logic, write.bits, Kind::Variable);
    const auto key = cell ? keys_.find(cell->id) : keys_.end();
    const bool whole = key != keys_.end() && write.bits.size() == lowered_.variables[write.key]->bits.size();
    return whole ? homes_[key->second] : kNone;
  }

  const Write* write_to(Key home, uint32_t body) const {
    const std::vector<Write>& writes = lowered_.bodies[body].writes;
    const auto found = std::ranges::find(writes, home, [&](const Write& each) { return homes_[each.key]; });
    return found == writes.end() ? nullptr : &*found;
  }

  // By body: whether it uses the register, or something after it needs what the register then holds.
  std::vector<bool> needing(Key home, std::vector<uint32_t> pending) const {
    std::vector<bool> needs(before_.size()), on_entry(before_.size());
    while (!pending.empty()) {
      const uint32_t body = pending.back();
      pending.pop_back();
      if (on_entry[body]) continue;
      needs[body] = on_entry[body] = true;
      for (const uint32_t earlier : before_[body]) {
        needs[earlier] = true;
        if (!write_to(home, earlier)) pending.push_back(earlier);
      }
    }
    return needs;
  }

  bool meet(const RegisterFile& file, Key word, Key copy) const {
    std::vector<uint32_t> users = users_[word];
    std::vector<bool> stores(before_.size());
    for (uint32_t at = 0; at < before_.size(); ++at) {
      for (const Request& request : lowered_.bodies[at].requests) {
        if (request.array != file.array) continue;
        users.push_back(at);
        stores[at] = stores[at] || request.store;
      }
    }
    const std::vector<bool> word_needed = needing(word, users), copy_needed = needing(copy, users_[copy]);
    for (uint32_t at = 0; at < before_.size(); ++at) {
      const Write *to_word = write_to(word, at), *to_copy = write_to(copy, at);
      const bool word_changes = stores[at] || (to_word && copied(*to_word) != copy);
      const bool copy_changes = to_copy && copied(*to_copy) != word;
      if ((to_word && to_copy) || (word_changes && copy_needed[at]) || (copy_changes && word_needed[at]))
        return true;
    }
    return false;
  }

  void merge(Key word, Key copy) {
    std::ranges::replace(homes_, copy, word);
    users_[word].insert(users_[word].end(), users_[copy].begin(), users_[copy].end());
    for (Body& body : lowered_.bodies)
      std::erase_if(body.writes,
                    [&](const Write& each) { return homes_[each.key] == word && copied(each) == word; });
  }

  Lowered& lowered_;
  std::vector<Key>& homes_;
  std::map<uint32_t, Key> keys_;               // by a variable's cell
  std::vector<std::vector<uint32_t>> before_;  // by body
  std::vector<std::vector<uint32_t>> users_;   // by home: the bodies whose logic reads it
};

}  // namespace

void find_register_files(const Memories& memories, const Lowered& lowered, Knowledge& known) {
  for (uint32_t array = 0; array < memories.size(); ++array) {
    const Memory& memory = memories[array];
    if (known.in_registers[array]) known.files.erase(array);
    if (known.in_registers[array] || !fits_registers(memory) || memory.outside() ||
        memory.words < kFewestWords || memory.words * memory.word_bytes > kMostBytes) {
      continue;
    }
    std::set<uint32_t> direct;
    Copies most;
    for (const Body& body : lowered.bodies) {
      if (View<uint32_t>(body.indexed_freely).contains(array)) continue;
      direct.insert(body.region);
      if (2 * body.requests.size() <= memory.words) continue;
      const Copies copies = count_copies(lowered.logic, body, array);
      most = {std::max(most.out, copies.out), std::max(most.in, copies.in)};
    }
    if (known.files.contains(array) || 2 * std::min(most.out, most.in) > memory.words)
      known.files[array] = direct;
  }
}

void run_in_place(Lowered& lowered, const Liveness& live, std::vector<Key>& homes) {
  if (!lowered.files.empty()) Coalescer(lowered, live, homes).run();
}

}  // namespace pqdse::compiler
