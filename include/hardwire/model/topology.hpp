#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/model/dwn_spec.hpp>
#include <hardwire/model/tree_spec.hpp>
#include <hardwire/model/weightless_spec.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire {

/// A layer of `neurons` tables, each reading `fan_in` values of the layer before and giving `bits`.
struct shape {
  std::uint32_t neurons = 0;
  std::uint32_t fan_in = 0;
  std::uint32_t bits = 0;
};

enum class neuron_kind : std::uint32_t {
  logicnet,
  polylut,
  neuralut,
  plain_sum,  ///< A LogicNets neuron whose weights are all equal.
  edge_sum,   ///< KANELÉ's node, which is no table. `degree` and `width` are its splines'.
};

/// The function that a layer's tables are trained as.
struct neuron_spec {
  neuron_kind kind = neuron_kind::logicnet;
  std::uint32_t degree = 0;  ///< PolyLUT's.
  std::uint32_t width = 0;   ///< NeuraLUT's, as are the next two.
  std::uint32_t depth = 0;
  std::uint32_t skip = 0;
};

/// Why a layer of tables is there. A type's layer or an ensemble can bring more than one.
enum class layer_role : std::uint32_t {
  neurons,
  sub_neurons,  ///< PolyLUT-Add's, before their adders.
  adders,
  member_input,   ///< Requantises each feature for one member.
  member_output,  ///< Brings each of a member's outputs to the scale that all members share.
  branches,       ///< The tables of an `assemble<>` above its leaves.
};

/// One layer of tables with all that it takes from its place in the network.
struct layer_spec {
  std::uint32_t inputs = 0;
  std::uint32_t input_bits = 0;
  std::uint32_t neurons = 0;
  std::uint32_t fan_in = 0;
  std::uint32_t bits = 0;
  neuron_spec neuron;
  layer_role role = layer_role::neurons;
  std::uint32_t declared = 0;  ///< Its layer's place in the `network<>`.

  constexpr std::uint32_t address_bits() const { return fan_in * input_bits; }
  /// Whether neuron j reads inputs from j * fan_in on, and not ones drawn for it.
  constexpr bool reads_in_order() const { return role >= layer_role::adders; }
};

enum class ensemble_method : std::uint32_t { none, averaging, bagging, adaboost };
enum class quantiser_scheme : std::uint32_t { amigolut, unique, shared };

/// Members' weights in a sum are integers of this many bits.
inline constexpr std::uint32_t member_weight_bits = 6;
inline constexpr std::uint32_t max_member_weight = (1U << member_weight_bits) - 1;

struct ensemble_spec {
  ensemble_method method = ensemble_method::none;
  std::uint32_t members = 1;
  quantiser_scheme scheme = quantiser_scheme::amigolut;
  std::uint32_t input_bits = 0;   ///< 0 where the type leaves it out.
  std::uint32_t output_bits = 0;  ///< Likewise.

  constexpr bool is_weighted() const {
    return method == ensemble_method::adaboost || scheme == quantiser_scheme::unique;
  }
};

enum class task : std::uint32_t { classify, regress, autoencode };

/// A model's type as a plain value. Training and lowering read this, so that they are compiled
/// once and not once a model.
struct topology {
  std::uint32_t features = 0;
  std::uint32_t feature_bits = 0;
  std::span<layer_spec const> layers;  ///< Of one member.
  ensemble_spec ensemble;
  hardwire::task task = task::classify;
  row_scaling scaling = row_scaling::none;
  std::span<std::uint32_t const> decoder_widths{};  ///< An autoencoder's hidden float layers.
  weightless_spec weightless;  ///< In place of the layers, as are the next two.
  tree_spec tree;
  dwn_spec dwn{};

  constexpr bool is_tree() const { return tree.dimension != 0; }
  constexpr detail::buffer<tree_node> nodes() const {
    return tree_nodes(features, feature_bits, tree);
  }
  constexpr bool is_kanele() const {
    return !layers.empty() && layers[0].neuron.kind == neuron_kind::edge_sum;
  }
  constexpr bool is_dwn() const { return !dwn.layers.empty(); }
  constexpr bool is_weightless() const { return weightless.method != weightless_method::none; }
  constexpr submodel_layout layout_of(filter shape) const {
    return {shape, std::size_t{features} * weightless.thresholds, weightless.classes};
  }
  constexpr std::uint32_t outputs() const {
    if (is_tree()) return std::max(tree.shape.outputs, 2U);
    if (is_dwn()) return dwn.classes;
    return is_weightless() ? weightless.classes : layers.back().neurons;
  }
  /// The values that a row decodes to; none for a classifier.
  constexpr std::uint32_t targets() const {
    if (task == task::classify) return 0;
    return task == task::regress ? outputs() : features;
  }
  /// Whether those are the cells' shares of a row's sum, but for a factor from 1 to 2.
  constexpr bool rebuilds_shares() const {
    return task == task::autoencode && scaling != row_scaling::none;
  }
  /// Whether the sum counts members' classes, and not their scores.
  constexpr bool has_votes() const {
    return ensemble.method == ensemble_method::adaboost && task == task::classify;
  }
};

/// At most how many neurons of a layer the outputs can depend on.
constexpr std::uint64_t most_live(topology const& t, std::size_t layer) {
  std::uint64_t live = t.outputs();
  for (std::size_t l = t.layers.size() - 1; l > layer; --l)
    live = std::min<std::uint64_t>(t.layers[l].inputs, live * t.layers[l].fan_in);
  return live;
}

/// Tells weights trained for one topology from those of another.
constexpr std::uint64_t fingerprint(topology const& t) {
  generator hash{t.features};
  auto const add = [&](auto... parts) {
    ((hash = hash.fork(static_cast<std::uint32_t>(parts))), ...);
  };
  add(t.feature_bits);
  for (layer_spec const& l : t.layers) {
    add(l.neurons, l.fan_in, l.bits, l.neuron.kind);
    if (l.neuron.kind != neuron_kind::logicnet)
      add(l.neuron.degree, l.neuron.width, l.neuron.depth, l.neuron.skip, l.role);
  }
  if (t.ensemble.method != ensemble_method::none)
    add(t.ensemble.method, t.ensemble.members, t.ensemble.scheme);
  if (t.task != task::classify) add(t.task);
  if (t.scaling != row_scaling::none) add(~0U, t.scaling);
  for (std::uint32_t const width : t.decoder_widths) add(width);
  if (t.is_weightless())
    add(t.weightless.method, t.weightless.classes, t.weightless.thresholds, t.weightless.spacing);
  for (filter const& shape : t.weightless.submodels) add(shape.inputs, shape.entries, shape.hashes);
  if (t.is_tree()) {
    add(t.tree.dimension, t.tree.shape.bits, t.tree.shape.fraction_bits);
    for (tree_node const& node : t.nodes()) add(node.shape.outputs);
  }
  if (t.is_dwn()) add(~1U, t.dwn.classes, t.dwn.spacing);
  for (tables const& layer : t.dwn.layers) add(layer.count, layer.fan_in);
  return hash.next();
}

}  // namespace hardwire
