#include "engine/leakage/experiment.hpp"

#include <random>

#include "engine/leakage/banks.hpp"
#include "engine/leakage/statistics.hpp"
#include "engine/masking/interpreter.hpp"
#include "engine/masking/scheme.hpp"

namespace pqdse::leakage {
namespace {

// Each takes 64 bytes.
constexpr uint64_t kMaxStoredBits = 1 << 24;

using Counts = std::array<uint32_t, kLanes>;
using Places = std::vector<std::span<Slice>>;  // one word's bits, by share

class Bench {
 public:
  Bench(const Design& design, const Experiment& experiment)
      : design_(design),
        experiment_(experiment),
        scheme_(design.compiler.analysis.masked),
        circuit_(*design.core),
        random_(experiment.seed) {
    uint64_t bits = 0;
    for (const uint32_t array : design.core->used) {
      const Memory& memory = design.shape.memories[array];
      bits += uint64_t{memory.words} * memory.width();
      if (bits > kMaxStoredBits)
        throw InputError("the leakage test holds at most 2 MB of arrays and shares. Give `sizes`.");
      banks_.try_emplace(array, circuit_, memory);
    }
  }

  Findings run() {
    for (; findings_.traces < experiment_.traces; findings_.traces += kLanes) {
      prepare();
      call();
      if (is_first()) keep_outputs();
    }
    for (uint32_t order = 1; order <= experiment_.order; ++order) {
      findings_.registers.emplace_back();
      findings_.nets.emplace_back();
      for (const auto& [registers, nets] : cycles_) {
        findings_.registers.back().push_back(registers.t(order));
        findings_.nets.back().push_back(nets.t(order));
      }
    }
    return std::move(findings_);
  }

 private:
  bool is_first() const { return findings_.traces == 0; }

  Slice noise() {
    Slice bits;
    for (size_t at = 0; at < Slice::kWords; ++at) bits.words[at] = random_();
    return bits;
  }

  Slice mask() { return experiment_.is_random ? noise() : Slice(); }

  void fill_public(const Places& places, uint64_t word) const {
    for (size_t share = 0; share < places.size(); ++share) {
      for (size_t at = 0; at < places[share].size(); ++at)
        places[share][at] = Slice::all(!share && word >> at & 1);
    }
  }

  void fill_secret(const Places& places, uint64_t word) {
    if (scheme_ && scheme_->modulus.value) return fill_residues(places, word);
    for (size_t at = 0; at < places[0].size(); ++at) {
      Slice bit = noise();
      for (size_t half = 0; half < Slice::kWords / 2; ++half) bit.words[half] = -(word >> at & 1);
      for (size_t share = 1; share < places.size(); ++share) bit = bit ^ (places[share][at] = mask());
      places[0][at] = bit;
    }
  }

  void fill_residues(const Places& places, uint64_t word) {
    const uint64_t q = scheme_->modulus.value, width = places[0].size();
    const bool is_negative = scheme_->modulus.is_signed && word >> (width - 1);
    const uint64_t given = is_negative ? q - (-word << (64 - width) >> (64 - width)) % q : word % q;
    const auto draw = [&] {
      return static_cast<uint64_t>(static_cast<unsigned __int128>(random_()) * q >> 64);
    };
    fill_public(places, 0);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      uint64_t rest = lane < kLanes / 2 ? given % q : draw();
      for (size_t share = places.size(); share-- > 0;) {
        const uint64_t part = !share ? rest : experiment_.is_random ? draw() : 0;
        rest += (rest < part ? q : 0) - part;
        for (size_t at = 0; part >> at; ++at) places[share][at].flip(lane, part >> at & 1);
      }
    }
  }

  static std::vector<uint32_t> shares_of(const std::vector<std::vector<uint32_t>>* all, uint32_t number) {
    return all && !all->at(number).empty() ? (*all)[number] : std::vector{number};
  }

  void fill_array(uint32_t array) {
    const Memory& memory = design_.shape.memories[array];
    const bool is_secret = View<uint32_t>(experiment_.secrets.arrays).contains(array);
    const std::vector<uint32_t> shares = shares_of(scheme_ ? &scheme_->arrays : nullptr, array);
    for (uint32_t index = 0; index < memory.words; ++index) {
      Places places;
      for (const uint32_t share : shares) places.push_back(banks_.at(share).word(index));
      const uint64_t word = masking::read_word(experiment_.contents[array], size_t{index} * memory.word_bytes,
                                               memory.word_bytes);
      is_secret ? fill_secret(places, word) : fill_public(places, word);
    }
  }

  std::vector<uint32_t> argument_port(uint32_t position) const {
    return circuit_.port("argument" + std::to_string(position));
  }

  void set_argument(uint32_t position) {
    const std::vector<uint32_t> shares = shares_of(scheme_ ? &scheme_->arguments : nullptr, position);
    std::vector<std::vector<Slice>> bits(shares.size(), std::vector<Slice>(argument_port(position).size()));
    const Places places(bits.begin(), bits.end());
    const uint64_t word = experiment_.arguments[position];
    View<uint32_t>(experiment_.secrets.arguments).contains(position) ? fill_secret(places, word)
                                                                     : fill_public(places, word);
    for (size_t share = 0; share < shares.size(); ++share) {
      const std::vector<uint32_t> nets = argument_port(shares[share]);
      for (size_t at = 0; at < nets.size(); ++at) circuit_.set_input(nets[at], bits[share][at]);
    }
  }

  // As the driver does.
  void prepare() {
    circuit_.clear();
    for (auto& [array, banks] : banks_) {
      banks.clear();
      if (array < experiment_.contents.size()) fill_array(array);
    }
    pulse("reset", false);
    for (uint32_t word = 0; word < design_.core->randomness.seed_words; ++word) {
      const std::vector<uint32_t> nets = argument_port(scheme_->seed);
      for (const uint32_t net : nets)
        circuit_.set_input(net, net == nets.back() ? Slice::all(word % 2 == 0) : mask());
      step(false);
    }
    for (uint32_t position = 0; position < experiment_.arguments.size(); ++position) set_argument(position);
    step(false);
  }

  void pulse(const char* port, bool is_measured) {
    circuit_.set_input(circuit_.port(port)[0], Slice::all(true));
    step(is_measured);
    circuit_.set_input(circuit_.port(port)[0], {});
  }

  // One more cycle than the call has, in which its last stores show.
  void call() {
    cycle_ = 0;
    finished_ = {};
    pulse("start", true);
    while ((~finished_).any() && cycle_ <= experiment_.cycle_limit) {
      if (is_first() && !finished_.at(0)) ++findings_.cycles;
      step(true);
    }
    step(true);
  }

  void step(bool is_measured) {
    circuit_.settle();
    finished_ = finished_ | circuit_.value(finish_);
    const Counts stored = stored_toggles_.take(), gates = circuit_.gate_toggles.take();
    Counts toggles = circuit_.register_toggles.take();
    if (experiment_.is_witnessed && is_first()) findings_.witness.push_back({inputs(), toggles[0], gates[0]});
    if (is_measured) {
      cycles_.resize(std::max(cycles_.size(), ++cycle_));
      for (size_t lane = 0; lane < kLanes; ++lane) toggles[lane] += stored[lane];
      cycles_[cycle_ - 1].first.add(toggles);
      for (size_t lane = 0; lane < kLanes; ++lane) toggles[lane] += gates[lane];
      cycles_[cycle_ - 1].second.add(toggles);
    }
    for (auto& [array, banks] : banks_) banks.serve(stored_toggles_);
    circuit_.clock();
    for (auto& [array, banks] : banks_) banks.reply(stored_toggles_);
  }

  std::map<std::string, std::string> inputs() const {
    std::map<std::string, std::string> found;
    for (const Port& port : design_.core->module.inputs) {
      std::string& digits = found[port.name];
      for (const uint32_t net : circuit_.port(port.name)) digits += circuit_.value(net).at(0) ? '1' : '0';
      std::ranges::reverse(digits);
    }
    return found;
  }

  void keep_outputs() {
    findings_.words.resize(design_.shape.memories.size());
    for (auto& [array, banks] : banks_) {
      for (uint32_t index = 0; index < design_.shape.memories[array].words; ++index) {
        uint64_t& word = findings_.words[array].emplace_back();
        const std::span<Slice> bits = banks.word(index);
        for (size_t at = 0; at < bits.size(); ++at) word |= uint64_t{bits[at].at(0)} << at;
      }
    }
    const std::vector<uint32_t> nets = circuit_.port("result");
    const size_t width = design_.compiler.analysis.code.top.result_width;
    for (size_t at = 0; at < nets.size(); ++at) {
      findings_.result.resize(at / width + 1);
      findings_.result.back() |= uint64_t{circuit_.value(nets[at]).at(0)} << at % width;
    }
  }

  Slice finished_;
  Counter stored_toggles_;
  const Design& design_;
  const Experiment& experiment_;
  const masking::Scheme* scheme_;
  Circuit circuit_;
  uint32_t finish_ = circuit_.port("finish")[0];
  std::mt19937_64 random_;
  std::map<uint32_t, Banks> banks_;  // by array
  std::vector<std::pair<Welch, Welch>> cycles_;
  size_t cycle_ = 0;
  Findings findings_;
};

}  // namespace

Findings run_experiment(const Design& design, const Experiment& experiment) {
  return std::make_unique<Bench>(design, experiment)->run();
}

}  // namespace pqdse::leakage
