// The loaded engine beside Verilator, on other tools' own Verilog, in one run. The engine is timed
// from row-major codes to outputs; Verilator gets its input words already packed. Both must first
// reproduce the network's vectors.
#include "../harness.hpp"
#include "peer.hpp"

#include <hardwire/cpu/loaded.hpp>
#include <hardwire/io/hex_file.hpp>
#include <hardwire/io/verilog.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <list>

namespace {

namespace hw = hardwire;

class contest {
 public:
  explicit contest(peer const& source)
      : imported_(hw::io::import_verilog(source.verilog)), engine_(core()) {
    for (std::uint16_t const code :
         hw::io::read_input_words(source.vectors + "/inputs.hex", core()))
      codes_.push_back(static_cast<std::uint8_t>(code));
    std::size_t const rows = codes_.size() / core().inputs;
    outputs_.resize(rows * core().outputs.size());
    engine_.evaluate(codes_, outputs_);
    std::ifstream expected(source.vectors + "/outputs.hex");
    for (std::size_t row = 0; row < rows; ++row) {
      std::string word;
      expected >> word;
      if (word != hw::pack_outputs(core(), &outputs_[row * core().outputs.size()]))
        throw hw::error(fmt::format("{}: vector {} is not reproduced", source.name, row + 1));
    }
    harness::add_verilator(source.name + "/verilator", source.stream, imported_.register_stages,
                           core(), codes_, outputs_);
    harness::add(source.name + "/loaded", rows, [this] { engine_.evaluate(codes_, outputs_); });
  }

 private:
  hw::circuit core() const { return imported_.model.core.view(); }

  hw::io::imported_verilog imported_;
  hw::cpu::loaded engine_;
  std::vector<std::uint8_t> codes_;
  std::vector<std::int32_t> outputs_;
};

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  std::list<contest> contests;
  for (peer const& source : peers()) contests.emplace_back(source);
  auto const nanoseconds = harness::run();

  double product = 1;
  int count = 0;
  for (peer const& source : peers()) {
    auto const theirs = nanoseconds.find(source.name + "/verilator");
    auto const ours = nanoseconds.find(source.name + "/loaded");
    if (theirs == nanoseconds.end() || ours == nanoseconds.end()) continue;
    fmt::print(stderr, "{:<22} Verilator {:8.1f} ns, loaded {:7.2f} ns a sample {:7.2f}x\n",
               source.name, theirs->second, ours->second, theirs->second / ours->second);
    product *= theirs->second / ours->second;
    ++count;
  }
  if (count > 0)
    fmt::print(stderr, "geometric mean of {}: {:.2f}x\n", count, std::pow(product, 1.0 / count));
} catch (std::exception const& e) {
  fmt::print(stderr, "{}\n", e.what());
  return 1;
}
