#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <concepts>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <new>
#include <stdexcept>
#include <string>

// What every program shares: exit statuses, error messages and the printing of figures.
namespace hardwire::tools {

enum exit_status : int { done = 0, failed = 1, wrong_usage = 2 };

/// Named results, in the order that they are printed.
using figures = nlohmann::ordered_json;

inline void add_json_flag(CLI::App& app, bool& as_json) {
  app.add_flag("--json", as_json, "Print one JSON object");
}

inline void add_positive_option(CLI::App& app, std::string& name) {
  app.add_option("--positive", name, "Of two classes, the one to detect, such as attack")
      ->type_name("CLASS");
}

/// Text from a file, made harmless to a terminal.
inline std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

/// Names come from users' files, so they need not be UTF-8.
inline std::string json_text(figures const& value) {
  return value.dump(-1, ' ', false, figures::error_handler_t::replace);
}

inline std::string plain_text(figures const& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_structured()) return json_text(value);
  std::string text;
  for (auto const& item : value.items()) {
    if (!text.empty()) text += ", ";
    if (value.is_object()) text += printable(item.key()) + ' ';
    text += plain_text(item.value());
  }
  return text;
}

/// Prints one JSON object, or a line a figure. A list of objects gets a line an object.
inline void print_figures(figures const& all, bool as_json) {
  if (as_json) return fmt::print("{}\n", json_text(all));
  for (auto const& item : all.items()) {
    figures const& value = item.value();
    if (value.is_array() && !value.empty() && value.front().is_object()) {
      fmt::print("{}:\n", item.key());
      for (figures const& row : value) fmt::print("  {}\n", plain_text(row));
    } else {
      fmt::print("{}: {}\n", item.key(), plain_text(value));
    }
  }
}

/// Parses the arguments, which runs the callbacks of subcommands, then runs `body`. Returns the
/// program's exit status: a CLI::ParseError is wrong usage, and any other exception a failure.
template <std::invocable Body>
int run(CLI::App& app, int argc, char const* const* argv, Body body) {
  auto const report = [&](char const* message) {
    std::fprintf(stderr, "%s: %s\n", app.get_name().c_str(), message);
    return failed;
  };
  try {
    app.parse(argc, argv);
    body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      return report("cannot write to standard output");
    return done;
  } catch (CLI::RuntimeError const& e) {
    return e.get_exit_code();  // The command has said why.
  } catch (CLI::ParseError const& e) {
    return app.exit(e) == 0 ? done : wrong_usage;
  } catch (std::bad_alloc const&) {
    return report("out of memory");
  } catch (std::exception const& e) {
    return report(e.what());
  }
}

}  // namespace hardwire::tools
