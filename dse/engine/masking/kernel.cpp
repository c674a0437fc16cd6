#include "engine/masking/kernel.hpp"

#include <optional>
#include <utility>

#include "engine/masking/generator.hpp"
#include "engine/masking/linearity.hpp"

namespace pqdse::masking {
namespace {

std::string unused_name(const auto& items, std::string name) {
  while (std::ranges::any_of(items, [&](const auto& each) { return each.name == name; })) name += '_';
  return name;
}

std::string share_name(const auto& items, const std::string& name, uint32_t share) {
  return unused_name(items, name + "_share" + std::to_string(share));
}

Span hull(const std::vector<Span>& some, const std::vector<Span>& more) {
  Span all{kNone, 0};
  for (const auto* spans : {&some, &more}) {
    for (const Span span : *spans) all = {std::min(all.begin, span.begin), std::max(all.end, span.end)};
  }
  return all;
}

[[noreturn]] void refuse_array(const Spread& spread, uint32_t array, const std::string& reason) {
  uint32_t place = 0;
  for (uint32_t index = spread.values.size(); index-- > 0;) {
    if (is_memory(spread.code.instructions[index].opcode) &&
        View<uint32_t>(spread.reached_by(index)).contains(array))
      place = index;
  }
  spread.code.refuse(place, "'" + spread.code.arrays[array].name + "' cannot be masked: " + reason);
}

// The driver reads these before the call, so they must exist in every call.
std::optional<Span> bytes_to_split(const Window& window) {
  if (window.may_read.empty()) return Span{};
  const Span reach = hull(window.may_read, window.may_write);
  const Span certain = hull(window.always_read, window.always_written);
  if (window.size_source != SizeSource::Declaration &&
      (reach.begin < certain.begin || reach.end > certain.end))
    return {};
  return Span{window.offset + reach.begin, window.offset + reach.end};
}

// The driver would give such a word back reduced, where the C leaves it as it came.
bool may_spare_a_word(const Analysis& analysis, const Scheme& scheme) {
  const auto same = [](Span a, Span b) { return a.begin == b.begin && a.end == b.end; };
  return std::ranges::any_of(analysis.code.program.windows, [&](const Window& window) {
    const bool is_whole =
        std::cmp_equal(8 * analysis.access_grain[window.array], std::countr_zero(scheme.modulus.value));
    return scheme.inputs[window.array].end && !is_whole &&
           !std::ranges::equal(window.may_write, window.always_written, same);
  });
}

}  // namespace

MaskedKernel::MaskedKernel(const Trace& plain, const Secrets& secrets, uint32_t order, bool allows_arithmetic)
    : trace(plain) {
  const Analysis unmasked(plain.program);
  unmasked.check();
  const Spread spread(unmasked, secrets);
  scheme.shares = order + 1;
  scheme.result = spread.result;
  add_arrays(spread, secrets);
  add_windows(plain.program);
  if (allows_arithmetic && secrets.arguments.empty() && !scheme.result &&
      !std::ranges::count(scheme.refreshed, true))
    scheme.modulus = find_modulus(spread, plain);
  if (scheme.modulus.residues != Residues::Unreduced && may_spare_a_word(unmasked, scheme))
    scheme.modulus = {};
  add_parameters(secrets);
  Analysis& made = *(analysis = std::make_unique<Analysis>(trace.program));
  made.masked = &scheme;
  for (const std::vector<uint32_t>& shares : scheme.arrays) {
    for (const uint32_t share : shares) {
      made.access_grain[share] = made.access_grain[shares[0]];
      made.stored[share] = made.stored[shares[0]];
    }
  }
}

void MaskedKernel::add_arrays(const Spread& spread, const Secrets& secrets) {
  const Program& plain = spread.code.program;
  std::vector<Array>& arrays = trace.program.arrays;
  scheme.arrays.resize(arrays.size());
  scheme.inputs.resize(arrays.size());
  scheme.refreshed.resize(arrays.size());
  for (uint32_t array = 0; array < arrays.size(); ++array) scheme.first_shares.push_back(array);
  for (uint32_t array = 0; array < plain.arrays.size(); ++array) {
    if (!spread.arrays[array] || !spread.analysis.access_grain[array]) continue;
    for (const Window& window : plain.windows) {
      if (window.array != array) continue;
      if (window.offset == kNone || std::ranges::count(plain.windows, array, &Window::array) > 1)
        refuse_array(spread, array, "several pointers overlap in it, or are compared. Pass separate arrays.");
      if (!View<uint32_t>(secrets.arrays).contains(array)) continue;
      const std::optional<Span> bytes = bytes_to_split(window);
      scheme.inputs[array] = bytes.value_or(Span{});
      scheme.refreshed[array] = !bytes;
    }
    scheme.arrays[array] = {array};
    for (uint32_t share = 1; share < scheme.shares; ++share) {
      Array copy = plain.arrays[array];
      copy.name = share_name(arrays, copy.name, share);
      std::ranges::fill(copy.contents, 0);
      scheme.arrays[array].push_back(arrays.size());
      scheme.first_shares.push_back(array);
      arrays.push_back(std::move(copy));
    }
  }
}

void MaskedKernel::add_windows(const Program& plain) {
  std::vector<Window>& windows = trace.program.windows;
  for (uint32_t share = 1; share < scheme.shares; ++share) {
    const size_t first = windows.size();
    std::vector<uint32_t> copies;  // by window
    for (Window window : plain.windows) {
      const std::vector<uint32_t>& shares = scheme.arrays[window.array];
      copies.push_back(shares.empty() ? kNone : windows.size());
      if (shares.empty()) continue;
      window.name = share_name(windows, window.name, share);
      window.array = shares[share];
      windows.push_back(std::move(window));
    }
    for (size_t at = first; at < windows.size(); ++at) {
      for (uint32_t& other : windows[at].in_place) other = copies[other];
      std::erase(windows[at].in_place, kNone);
    }
  }
}

void MaskedKernel::add_parameters(const Secrets& secrets) {
  std::vector<Parameter>& parameters = trace.program.functions[0].parameters;
  scheme.arguments.resize(parameters.size());
  for (const uint32_t position : secrets.arguments) {
    if (!scheme.arguments[position].empty()) continue;
    scheme.arguments[position] = {position};
    for (uint32_t share = 1; share < scheme.shares; ++share) {
      Parameter copy = parameters[position];
      copy.name = share_name(parameters, copy.name, share);
      scheme.arguments[position].push_back(parameters.size());
      parameters.push_back(std::move(copy));
    }
  }
  if (!scheme.modulus.value) {
    scheme.seed = parameters.size();
    parameters.push_back({unused_name(parameters, "seed"), "uint32_t", kSeedBits});
  }
  for (Invocation& invocation : trace.invocations) invocation.arguments.resize(parameters.size());
}

}  // namespace pqdse::masking
