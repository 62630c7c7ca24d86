#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>
#include <hardwire/model/freeze.hpp>
#include <hardwire/model/preparation.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>

#include <span>
#include <string_view>

// What a model's generated unit hands to the drivers, which are compiled once for all models.
namespace hardwire::tools {

struct model_entry {
  std::string_view name;
  hardwire::topology topology;
  hardwire::recipe recipe;
  hardwire::preparation preparation{};
};

int train_main(model_entry const& model, int argc, char** argv);

enum class header_state { missing, for_another_type, usable };

struct trained_entry {
  header_state state = header_state::missing;
  circuit core;
  hardwire::encoder encoder;
  std::span<std::string_view const> class_names;
  std::span<std::string_view const> column_names;
};

/// A header left from before the type changed must not break the build that retrains it.
template <model_type Model, auto const& Weights>
trained_entry entry_of(encoder const& e, std::span<std::string_view const> class_names,
                       std::span<std::string_view const> column_names) {
  if constexpr (Weights.fingerprint == fingerprint(Model::topology))
    return {header_state::usable, freeze<Model, Weights>, e, class_names, column_names};
  else
    return {header_state::for_another_type};
}

/// `header` is where the build looked for the model's exported header.
int emit_main(std::string_view name, std::string_view header, trained_entry const& trained,
              int argc, char** argv);

}  // namespace hardwire::tools
