#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <boost/filesystem/operations.hpp>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

namespace hardwire::eda {

/// A private temporary folder for the tools to work in. It outlives an exception or a call of
/// `keep`, so that their logs can be read.
class work_folder {
 public:
  work_folder() {
    std::string name =
        std::filesystem::absolute(std::filesystem::temp_directory_path()) / "hardwire-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    path_ = name;
  }
  work_folder(work_folder const&) = delete;
  work_folder& operator=(work_folder const&) = delete;
  ~work_folder() {
    std::error_code ignored;
    if (!kept_ && std::uncaught_exceptions() == 0) std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path const& path() const { return path_; }
  void keep() { kept_ = true; }

 private:
  std::filesystem::path path_;
  bool kept_ = false;
};

inline std::string read_text(std::filesystem::path const& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw error(fmt::format("{}: cannot read the file", path.string()));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

inline bool is_installed(std::string const& program) {
  return !boost::process::search_path(program).empty();
}

inline std::filesystem::path find_program(std::string const& name) {
  auto const file = boost::process::search_path(name);
  if (file.empty()) throw error(fmt::format("{} is not on PATH; install it", name));
  return std::filesystem::absolute(file.string());
}

struct tool_run {
  std::string program;
  int status = 0;
  std::filesystem::path log;

  [[noreturn]] void fail(std::string const& how) const {
    throw error(fmt::format("{} {}; its log is {}", program, how, log.string()));
  }
  void require_success() const {
    if (status != 0) fail(fmt::format("failed with status {}", status));
  }
};

/// Runs a program from PATH, or one at an absolute path, in `dir`, with no shell. All that it
/// prints goes to <log_stem>.log there, by default <program>.log.
inline tool_run run(std::filesystem::path const& program, std::vector<std::string> const& arguments,
                    std::filesystem::path const& dir, std::string const& log_stem = {}) {
  namespace bp = boost::process;
  std::string const name = program.filename();
  boost::filesystem::path const file(program.is_absolute() ? program.string()
                                                           : find_program(name).string());
  tool_run result{.program = name, .log = dir / ((log_stem.empty() ? name : log_stem) + ".log")};
  std::filesystem::remove(result.log);  // Boost.Process does not truncate.
  std::error_code failure;
  bp::child child(file, bp::args(arguments), bp::start_dir(dir.string()),
                  bp::std_in<bp::null, (bp::std_out & bp::std_err)> result.log.string(), failure);
  if (!failure) child.wait(failure);
  if (failure) throw error(fmt::format("cannot run {}: {}", name, failure.message()));
  result.status = child.exit_code();
  return result;
}

}  // namespace hardwire::eda
