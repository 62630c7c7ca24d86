#pragma once

#include "new_families.hpp"

#include <hardwire/io/export_header.hpp>
#include <hardwire/io/read_dataset.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <string>

// The text of the files that `new` writes.
namespace hardwire::tools::starter {

/// A bracket argument, in which CMake expands nothing.
inline std::string cmake_text(std::string const& text) {
  std::string fence = "=";
  while (text.find(']' + fence) != text.npos) fence += '=';
  return fmt::format("[{0}[{1}]{0}]", fence, text);
}

inline std::string columns_comment(io::preparation_report const& report) {
  std::string text;
  for (io::column_report const& column : report.columns)
    if (column.fate != io::column_fate::numbers)
      text += fmt::format("//   {} {}: {}\n", is_used(column.fate) ? "Used:    " : "Left out:",
                          column.name.empty() ? fmt::format("column {}", column.position)
                                              : io::detail::string_literal(column.name),
                          explanation_of(column.fate));
  if (text.empty()) return text;
  return text +
         "// To overrule this, list columns in the preparation's .drop or .keep, and change the\n"
         "// input's count of features to match.\n";
}

inline std::string model_header(choice const& type, io::training_data const& data,
                                preparation const& how) {
  std::string members;
  if (!how.label.empty())
    members += fmt::format("      .label = {},\n", io::detail::string_literal(how.label));
  if (how.deduplicate) members += "      .deduplicate = true,  // Many rows repeat another.\n";
  if (how.test_share > 0)
    members += fmt::format("      .test_share = {}F,  // Held out of training, for the score.\n",
                           how.test_share);
  std::string const& label = data.train.label_name;
  return fmt::format(
      R"(#pragma once

#include <hardwire/model/preparation.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/{}>

namespace hw = hardwire;

// {} features, and {} classes{}.
{}using model_input = {};

// As written, at most {} LUTs with any weights, without the encoder.
using model_network = {};

struct model : hw::classifier<model_input, model_network> {{
  static constexpr hw::recipe recipe{{{}}};
  static constexpr hw::preparation preparation{{{}}};
}};
)",
      type.header, data.train.columns, data.train.class_names.size(),
      label.empty() ? "" : " of " + io::detail::string_literal(label), columns_comment(data.report),
      type.input, type.luts, type.network, type.recipe,
      members.empty() ? "" : '\n' + members + "  ");
}

inline std::string cmake_lists(std::filesystem::path const& prefix) {
  return fmt::format(R"(cmake_minimum_required(VERSION 3.22)
project(model LANGUAGES CXX)

# The hardwire that wrote this project; on another machine, whichever is installed.
find_package(hardwire CONFIG QUIET NO_DEFAULT_PATH PATHS {})
if(NOT hardwire_FOUND)
  find_package(hardwire CONFIG REQUIRED)
endif()

hardwire_add_model(model HEADER model.hpp TYPE model EXCLUDE_FROM_ALL)

add_custom_target(core ALL USES_TERMINAL VERBATIM
  COMMAND "${{CMAKE_COMMAND}}" "-Dtrainer=$<TARGET_FILE:train_model>"
          "-Dhardwire=$<TARGET_FILE:hardwire::program>" -P "${{CMAKE_CURRENT_SOURCE_DIR}}/steps.cmake")
add_dependencies(core train_model)
)",
                     cmake_text(prefix.string()));
}

/// A script and not build rules, since Make and Ninja cannot depend on every file name.
inline std::string cmake_steps(std::filesystem::path const& data) {
  return fmt::format(
             "# Trains, emits and verifies. Every build runs this in its build folder.\n"
             "cmake_minimum_required(VERSION 3.22)\n\nset(data {})\n",
             cmake_text(data.string())) +
         R"steps(set(project "${CMAKE_CURRENT_LIST_DIR}")

# The work is done again only if the trainer, and so model.hpp, or the data has changed.
file(SHA1 "${trainer}" inputs)
set(file "${data}")
if(IS_DIRECTORY "${data}")
  set(file "${data}/ubyte")
else()
  if(NOT EXISTS "${data}" AND data MATCHES "^(.*):")  # As in jets.npz:X,y
    set(file "${CMAKE_MATCH_1}")
  endif()
  file(SHA1 "${file}" hash)
  string(SHA1 inputs "${inputs}${hash}${data}")
endif()
if(file MATCHES "^(.*)/[^/]*(ubyte|\\.npy)[^/]*$")  # Their labels lie in files beside them.
  set(folder "${CMAKE_MATCH_1}")
  set(kind "${CMAKE_MATCH_2}")
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${folder}")
  file(GLOB names LIST_DIRECTORIES false RELATIVE "${folder}" "${pattern}/*${kind}*")
  foreach(name IN LISTS names)
    file(SHA1 "${folder}/${name}" hash)
    string(SHA1 inputs "${inputs}${hash}")
  endforeach()
endif()

if(NOT EXISTS model.npz OR NOT EXISTS trained-${inputs}.stamp)
  file(GLOB stamps *.stamp)
  file(REMOVE model.npz ${stamps})
  execute_process(COMMAND "${trainer}" --data "${data}" --out model.npz
    COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH trained-${inputs}.stamp)
endif()
if(NOT EXISTS rtl/core.json OR NOT EXISTS verified.stamp)
  file(REMOVE_RECURSE rtl verified.stamp)
  execute_process(COMMAND "${hardwire}" emit model.npz --out rtl COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${hardwire}" verify model.npz --rtl rtl COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH verified.stamp)
endif()

# Only a verified core reaches the project's own folder.
file(COPY model.npz rtl DESTINATION "${project}")
message("The model is ${project}/model.npz, and its verified core is in ${project}/rtl")
)steps";
}

inline constexpr std::string_view readme = R"(# A hardwire model

```sh
cmake -S . -B build && cmake --build build
```

The build trains the model, prints its accuracy on held-out rows, writes its Verilog core and
simulates that against the CPU. It needs Icarus Verilog or Verilator. Build again after you change
`model.hpp` or the data.

| File | Is |
|---|---|
| `model.hpp` | The network's type, its training recipe and how the data is prepared |
| `steps.cmake` | The path of the data, and the commands that the build runs |
| `model.npz` | The trained model. The build replaces it |
| `rtl/` | The verified core, its test bench and `core.json`. The build replaces them |

```sh
hardwire info model.npz                                  # ports, latency and LUTs
hardwire report model.npz --data DATA --out report.html  # scores and plots
hardwire predict model.npz --data NEW_ROWS               # a class a row
hardwire export model.npz --out model_tables.hpp         # for a C++ application
```
)";

}  // namespace hardwire::tools::starter
