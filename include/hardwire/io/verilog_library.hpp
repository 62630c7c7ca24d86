#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/verilog_parser.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hardwire::io::verilog {

/// Modules by name. Files come in batches, the nearest to what the user named first. A batch is
/// read only if something is still missing, and never replaces a module of an earlier one.
class library {
 public:
  /// Gives the next batch, or nothing once there are no more.
  using supplier = std::function<std::vector<verilog_source>()>;

  library(std::string name, supplier next_batch)
      : name_(std::move(name)), next_batch_(std::move(next_batch)) {}

  module_text const& find(token const& type) {
    if (!has(type.text))
      refuse(type.at, "no file defines the module {}; put its .v file beside this one",
             type.shown());
    return usable(type.text);
  }

  /// The named module or, with no name, the network that nothing instantiates. Where the user named
  /// a file, that must be in the first batch.
  module_text const& top(std::string const& name, bool in_first_batch) {
    if (!name.empty()) {
      if (!has(name)) throw error(fmt::format("{}: there is no module \"{}\"", name_, name));
      return usable(name);
    }
    std::vector<std::string_view> found;
    while (found.empty() && (batches_ == 0 || !in_first_batch) && read_batch()) found = roots();
    if (found.size() == 1) {
      module_text& root = modules_.at(found[0]).text;
      if (root.refused && instantiates(root))
        root.refused->reason += "; if this module only wraps the network, name that with --top";
      return usable(found[0]);
    }
    if (found.empty())
      throw error(
          name_ +
          ": found no Verilog module that holds a network; if it is in an archive, unpack it");
    // A damaged module hides what it instantiates, so its fault is the likelier cause.
    std::string hint;
    for (std::string_view const root : found)
      if (auto const& why = modules_.at(root).text.refused; why && hint.empty())
        hint = fmt::format(" ({})", why->as_error().what());
    std::size_t const count = found.size();
    found.resize(std::min<std::size_t>(count, 8));
    throw error(fmt::format("{}: {} modules could be the top: {}; choose one with --top{}", name_,
                            count, fmt::join(found, ", "), hint));
  }

 private:
  struct entry {
    module_text text;
    std::size_t batch = 0;
    std::optional<place> rival;  ///< Another definition, in the same batch.
  };

  bool has(std::string_view name) {
    while (!modules_.contains(name))
      if (!read_batch()) return false;
    return true;
  }

  module_text const& usable(std::string_view name) const {
    entry const& found = modules_.at(name);
    if (found.rival)
      refuse(*found.rival,
             "the module {} is also defined at {}; import the file or folder that you mean",
             found.text.name.shown(), found.text.name.at.text());
    if (found.text.refused) throw refusal(*found.text.refused);
    return found.text;
  }

  bool read_batch() {
    std::vector<verilog_source> batch = next_batch_();
    ++batches_;
    for (verilog_source& file : batch)
      for (module_text& m : parse_modules(files_.emplace_back(std::move(file)))) {
        auto const [slot, is_new] = modules_.try_emplace(m.name.text);
        if (is_new)
          slot->second = {std::move(m), batches_};
        else if (slot->second.batch == batches_ && slot->second.text.text != m.text)
          slot->second.rival = m.name.at;
      }
    return !batch.empty();
  }

  bool instantiates(module_text const& m) const {
    auto const is_module = [&](std::string_view name) { return modules_.contains(name); };
    return !m.instances.empty() || std::ranges::any_of(m.mentions, is_module);
  }

  /// Test benches neither count nor hide what they test. Nor does the register module count, which
  /// the tools write even when it is unused, nor a lone table beside a whole network.
  std::vector<std::string_view> roots() const {
    std::set<std::string_view> used;
    for (auto const& [name, m] : modules_)
      if (m.text.has_ports) used.insert(m.text.mentions.begin(), m.text.mentions.end());
    std::vector<std::string_view> networks;
    std::vector<std::string_view> leaves;
    for (auto const& [name, m] : modules_) {
      if (!m.text.has_ports || used.contains(name)) continue;
      auto const has_table = [](always_block const& block) {
        return std::ranges::any_of(block.actions,
                                   [](action const& a) { return a.table.has_value(); });
      };
      if (instantiates(m.text))
        networks.push_back(name);
      else if (m.text.refused || std::ranges::any_of(m.text.blocks, has_table))
        leaves.push_back(name);
    }
    return networks.empty() ? leaves : networks;
  }

  std::string name_;
  supplier next_batch_;
  std::size_t batches_ = 0;
  std::deque<verilog_source> files_;  ///< A deque, since tokens point into it.
  std::map<std::string_view, entry> modules_;
};

}  // namespace hardwire::io::verilog
