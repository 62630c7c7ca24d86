#pragma once

#include <hardwire/rtl/emit.hpp>

#include "eda/process.hpp"
#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

namespace hardwire::testing {

/// Two 2-bit inputs. Class 0 scores 3 less the first, by a table; class 1 scores the second.
inline owned_circuit two_class_circuit() {
  owned_circuit built;
  built.add_input(2);
  built.add_input(2);
  built.begin_stage(stage_kind::lookup, "score", 0);
  auto const score = built.add_lookup(std::array{wire(0, 0), wire(0, 1)}, 2);
  *built.table(score) = 0x1b;
  built.begin_stage(stage_kind::argmax, "decision", 1);
  auto const decision = built.add_argmax(std::array{score, 1U});
  built.add_output(score);
  built.add_output(decision);
  built.set_decision(decision);
  return built;
}

inline void edit(std::filesystem::path const& file, std::string const& from,
                 std::string const& to) {
  std::string text = eda::read_text(file);
  REQUIRE_THAT(text, ContainsSubstring(from));
  boost::replace_first(text, from, to);
  write_file(file, text);
}

/// Cores side by side in one design, so that one run of a tool checks them all.
class design {
 public:
  static constexpr std::size_t samples = 120;

  std::filesystem::path const& path() const { return work_.path(); }

  /// Returns the core's name.
  std::string add(circuit const& c, rtl::emit_params params = {}) {
    auto const codes = rtl::random_rows(c, samples);
    params.test_codes = codes;
    if (params.top == rtl::emit_params{}.top) params.top = fmt::format("core{}", tops_.size());
    tops_.push_back(rtl::emit(c, path(), params).top);
    // The first bench to end must not stop the others.
    edit(path() / (tops_.back() + "_tb.v"), "$finish;", "");
    return tops_.back();
  }

  void check_in_icarus() const {
    auto arguments = files(".v", {"-g2005", "-Wall", "-o", "sim"});
    CHECK(output_of("iverilog", files("_tb.v", arguments)).empty());
    std::string const log = output_of("vvp", {"-n", "sim"});
    for (std::string const& top : tops_)
      CHECK_THAT(log, ContainsSubstring(fmt::format(
                          "{}: {} samples, 0 mismatches, 0 control errors", top, samples)));
  }

  /// The one waiver is for putting many cores on one command line.
  void check_lint() const {
    CHECK(output_of("verilator", files(".v", {"--lint-only", "-Wall", "-Wno-MULTITOP"})).empty());
  }

  void check_yosys_reads() const {
    CHECK(output_of("yosys", files(".v", {"-q", "-p", "hierarchy; proc; check -assert"})).empty());
  }

 private:
  std::vector<std::string> files(char const* suffix, std::vector<std::string> arguments) const {
    for (std::string const& top : tops_) arguments.push_back(top + suffix);
    return arguments;
  }

  std::string output_of(char const* program, std::vector<std::string> const& arguments) const {
    auto const result = eda::run(program, arguments, path());
    std::string log = eda::read_text(result.log);
    INFO(program << ": " << log.substr(0, 3000));
    REQUIRE(result.status == 0);
    return log;
  }

  eda::work_folder work_;
  std::vector<std::string> tops_;
};

/// Sets an environment variable for one scope.
class scoped_variable {
 public:
  scoped_variable(char const* name, std::filesystem::path const& value) : name_(name) {
    if (char const* const old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  scoped_variable(scoped_variable const&) = delete;
  scoped_variable& operator=(scoped_variable const&) = delete;
  ~scoped_variable() { old_.empty() ? unsetenv(name_) : setenv(name_, old_.c_str(), 1); }

 private:
  char const* name_;
  std::string old_;
};

}  // namespace hardwire::testing
