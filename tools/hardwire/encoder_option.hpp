#pragma once

#include "commands.hpp"

#include <hardwire/io/model_file.hpp>
#include <hardwire/model/with_encoder.hpp>

#include <cstdint>
#include <string>

// --encoder-bits, for the commands that build or describe a core.
namespace hardwire::tools {

/// `bits` stays 0 where the option is not given.
inline void add_encoder_option(CLI::App& command, std::uint32_t& bits) {
  command
      .add_option("--encoder-bits", bits,
                  "Put the encoder in the core, which then takes each column as N bits of fixed "
                  "point")
      ->type_name("N")
      ->check(CLI::Range(min_encoder_bits, max_input_bits));
}

inline saved_model load_model(std::string const& path, std::uint32_t encoder_bits) {
  saved_model model = io::load(path);
  if (encoder_bits != 0) model = with_encoder(model, encoder_bits);
  return model;
}

/// Says whether a cost counts the encoder. If it does, adds what `cost_of(circuit)` gives for the
/// model as it was saved, as `without_encoder`.
void add_encoder_cost(figures& all, std::string const& path, std::uint32_t encoder_bits,
                      std::invocable<circuit const&> auto const& cost_of) {
  all["encoder_counted"] = encoder_bits != 0;
  if (encoder_bits == 0) return;
  saved_model const plain = io::load(path);
  all["without_encoder"] = cost_of(plain.core.view());
}

}  // namespace hardwire::tools
