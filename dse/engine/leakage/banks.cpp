#include "engine/leakage/banks.hpp"

namespace pqdse::leakage {

Banks::Banks(Circuit& circuit, const Memory& memory)
    : circuit_(circuit),
      width_(memory.width()),
      rows_(memory.rows()),
      contents_(memory.banks * rows_ * width_) {
  Arithmetic logic;
  for (uint32_t index = 0; index < memory.words; ++index) {
    const Location found = memory.locate(logic, constant(index, 32));
    places_.push_back(least(found.bank) * rows_ + least(found.row));
  }
  for (uint32_t bank = 0; bank < memory.banks; ++bank) {
    for (uint32_t port = 0; port < memory.ports; ++port) {
      const auto nets = [&](const char* signal) {
        const std::vector<uint32_t> all =
            circuit.port(memory.symbol + "_bank" + std::to_string(bank) + signal);
        const View<uint32_t> own =
            View<uint32_t>(all).slice(port * all.size() / memory.ports, all.size() / memory.ports);
        return std::vector<uint32_t>(own.begin(), own.end());
      };
      ports_.push_back({bank * rows_, nets("_enable").at(0), memory.constant() ? 0 : nets("_write").at(0),
                        nets("_address"), nets("_wdata"), nets("_rdata")});
    }
  }
  clear();
}

void Banks::clear() {
  for (BankPort& port : ports_) port.reply.assign(width_, {});
}

// Visits each row that some of these lanes name, with those lanes. Unless a secret is an address, that is
// one.
void Banks::for_rows(const BankPort& port, Slice lanes, const auto& visit) {
  for (size_t lane = 0; lanes.any(); ++lane) {
    if (!lanes.at(lane)) continue;
    Slice alike = lanes;
    size_t row = 0;
    for (size_t at = 0; at < port.address.size(); ++at) {
      const Slice& bit = circuit_.value(port.address[at]);
      row |= size_t{bit.at(lane)} << at;
      alike = alike & (bit.at(lane) ? bit : ~bit);
    }
    if (row < rows_) visit(&contents_[(port.first_word + row) * width_], alike);
    lanes = lanes ^ alike;
  }
}

void Banks::serve(Counter& toggles) {
  for (BankPort& port : ports_) {
    const Slice reading = circuit_.value(port.enable) & ~circuit_.value(port.write);
    port.has_read = reading.any();
    for_rows(port, reading, [&](Slice* word, const Slice& lanes) {
      for (size_t at = 0; at < width_; ++at) port.reply[at] = lanes.choose(word[at], port.reply[at]);
    });
  }
  for (const BankPort& port : ports_) {
    for_rows(port, circuit_.value(port.enable) & circuit_.value(port.write),
             [&](Slice* word, const Slice& lanes) {
               for (size_t at = 0; at < width_; ++at) {
                 const Slice toggled = lanes & (word[at] ^ circuit_.value(port.wdata[at]));
                 word[at] = word[at] ^ toggled;
                 toggles.add(toggled);
               }
             });
  }
}

void Banks::reply(Counter& toggles) {
  for (const BankPort& port : ports_) {
    if (!port.has_read) continue;
    for (size_t at = 0; at < width_; ++at) {
      toggles.add(circuit_.value(port.rdata[at]) ^ port.reply[at]);
      circuit_.set_input(port.rdata[at], port.reply[at]);
    }
  }
}

}  // namespace pqdse::leakage
