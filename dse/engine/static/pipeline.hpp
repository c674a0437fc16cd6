// The scheduled regions as pipelines, and the controller that passes a token between them.
#pragma once

#include "engine/logic/module.hpp"
#include "engine/masking/generator.hpp"
#include "engine/static/datapath.hpp"
#include "engine/static/roster.hpp"

namespace pqdse::compiler {

// A request in its stage.
struct Use {
  uint32_t array;
  Bit stage;
  Bit predicate;
  BitView bank, row;
  BitView data;   // empty for a load
  BitView index;  // of the word; empty unless the host shares the array
};

// One request a cycle. Requests of different stages and regions take turns.
struct Slot {
  int32_t array;  // or kCache
  SlotNumber place;
  std::vector<Use> uses = {};
  // For each array that it loads from, a wire for the word, in the step after the load.
  std::vector<std::pair<uint32_t, Cell*>> loaded = {};
};

// A cell that operations share works once for each.
struct Reuse {
  uint32_t cell;
  size_t body;  // that uses it again
  double times = 1;
};

class Pipelines {
 public:
  // `arguments` holds the bits of each by position, steady during a call.
  Pipelines(Module& module, const Datapath& datapath, const Memories& memories, const PortPools& pools,
            const std::vector<Schedule>& schedules, View<BitView> arguments);

  // Returns the signal that the last region is ending.
  Bit connect_stages(Bit start);

  // From the cycle after that signal.
  Bits result() const;

  std::vector<Failure> failures;  // each is set in a step that must end the call
  std::vector<Reuse> reuses;
  Roster roster;
  std::vector<masking::Draw> draws;
  std::vector<Slot> slots;         // by array, the cache's first, then by number
  std::vector<uint32_t> sections;  // like Lowered::bodies
  std::vector<std::pair<uint32_t, uint32_t>>
      file_sections;  // each register file's array, and its ports' section

 private:
  // A cell of the region that is being built.
  struct Copies {
    SmallVector<BitView, 2> chain;  // its bits as made, and in each later register
    int32_t expires = -1;           // the last cycle of those as made; -1 for a variable that stays
    int32_t last_read = -1;
    bool steady = false;
  };

  void add_registers(View<BitView> arguments);
  void build(const RegionGraph& graph, const Schedule& schedule);
  void add_operation(const RegionGraph& graph, const Schedule& schedule, uint32_t number);
  void assign(Key key, Choice choice);
  void connect_file(const RegisterFile& file);
  void enrol(const Operation& operation);
  void add_guards(const RegionGraph& graph, const Schedule& schedule);
  Slot& slot_at(SlotNumber place);
  BitView held_until(uint32_t id, int32_t cycle);
  void append_at(BitView bits, int32_t cycle, SmallVector<Bit, 256>& found);

  Module& module_;
  const Datapath& datapath_;
  const Lowered& lowered_;
  const Memories& memories_;
  const PortPools& pools_;
  std::vector<Cell*> registers_;  // by key
  std::vector<Cell*> stages_;     // like Lowered::bodies
  std::vector<Copies> copies_;    // by cell
  std::vector<BitView> held_;     // by a variable's cell: the bits of its register
  int32_t interval_ = 1;
  std::vector<std::vector<Bit>> entries_;  // by region, and then for finishing
  std::vector<Key> assigned_;
  std::vector<std::vector<Choice>> assignments_;  // by key
  HashIndex slot_index_;
};

}  // namespace pqdse::compiler
