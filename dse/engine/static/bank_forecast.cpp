#include "engine/static/bank_forecast.hpp"

#include <map>

namespace pqdse::compiler {
namespace {

constexpr int64_t kWordBytes = SramDesign::kWordBytes;
// Each cycle of waiting takes registers. This many let the last of four streams of 16 bits fall far enough
// behind.
constexpr int kMostTries = 8;

}  // namespace

BankForecast::BankForecast(const RegionGraph& graph, const Memories& memories) {
  const std::vector<Request>& requests = graph.body.requests;
  const auto run_of = [](const Request& each) {
    return std::tuple(each.array, each.address.terms, each.store);
  };
  std::map<std::tuple<uint32_t, uint32_t, bool>, int64_t> moved;  // bytes in a pass
  for (size_t at = 0; at < requests.size(); ++at) {
    const Request& request = requests[at];
    if (!memories[request.array].in_sram()) continue;
    sram_ = memories[request.array].sram;
    streams_.resize(requests.size());
    Stream& stream = streams_[at];
    stream.bytes = request.cell->operands[Request::kIndex].size();
    stream.offset = request.address.offset;
    for (const Request& rider : request.riders)
      stream.offset = std::min<int64_t>(stream.offset, rider.address.offset);
    moved[run_of(request)] += stream.bytes;
  }
  for (size_t at = 0; at < streams_.size() && graph.body.again(); ++at) {
    if (streams_[at].bytes)
      streams_[at].stride = graph.strides[at].value_or(moved[run_of(requests[at])]) % sram_.row_bytes();
  }
}

// Streams of unlike strides drift through each other, wherever they are put.
bool BankForecast::meet(const Stream& one, const Stream& other, int64_t passes_ahead) const {
  if (one.stride != other.stride) return false;
  const auto banks_of = [&](const Stream& stream, int64_t pass) {
    const int64_t first = (stream.offset + pass * stream.stride) & (sram_.row_bytes() - 1);
    uint64_t banks = 0;
    for (int64_t word = first / kWordBytes; word * kWordBytes < first + stream.bytes; ++word)
      banks |= uint64_t{1} << word % sram_.banks;
    return banks;
  };
  for (int64_t pass = 0; pass < kWordBytes; ++pass) {
    if (banks_of(one, pass + passes_ahead) & banks_of(other, pass)) return true;
  }
  return false;
}

int32_t BankForecast::place(uint32_t request, int32_t cycle, int32_t interval) {
  Stream& stream = streams_[request];
  if (!stream.bytes) return cycle;
  stream.time = -1;
  for (int tries = 0; tries < kMostTries; ++cycle) {
    cycles_.resize(std::max<size_t>(cycles_.size(), cycle % interval + 1));
    const View<uint32_t> rivals = cycles_[cycle % interval];
    if (rivals.size() == sram_.ports) continue;
    const bool is_quiet = std::ranges::none_of(rivals, [&](uint32_t rival) {
      return meet(stream, streams_[rival], (streams_[rival].time - cycle) / interval);
    });
    if (is_quiet || tries++ == 0) stream.time = cycle;
    if (is_quiet) break;
  }
  cycles_[stream.time % interval].push_back(request);
  return stream.time;
}

}  // namespace pqdse::compiler
