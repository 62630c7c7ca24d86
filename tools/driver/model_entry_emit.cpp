// The main of every emit_<model>.
#include "command_line.hpp"
#include "core_options.hpp"
#include "model_entry.hpp"

#include <hardwire/circuit/error.hpp>
#include <hardwire/rtl/emit.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <string>

namespace hardwire::tools {

int emit_main(std::string_view name, std::string_view header, trained_entry const& trained,
              int argc, char** argv) {
  CLI::App app(fmt::format("Writes the Verilog core of {}, from its type and {}", name, header),
               fmt::format("emit_{}", name));
  std::string dir;
  app.add_option("DIR", dir, "The folder for the core, its test bench and core.json")->required();
  rtl::emit_params params{.top = std::string(name),
                          .encoder = trained.encoder,
                          .column_names = trained.column_names,
                          .class_names = trained.class_names};
  add_emit_options(app, params);

  return run(app, argc, argv, [&] {
    if (trained.state != header_state::usable)
      throw error(fmt::format(
          "when this program was built, {1} {2}. Run\n"
          "  train_{0} --data PATH --out {0}.npz --header \"{1}\"\n"
          "then build emit_{0} again",
          name, header,
          trained.state == header_state::missing ? "did not exist"
                                                 : "held weights trained for another type"));
    auto const written = rtl::emit(trained.core, dir, params);
    fmt::print("wrote the core {} to {}\n", written.top, dir);
  });
}

}  // namespace hardwire::tools
