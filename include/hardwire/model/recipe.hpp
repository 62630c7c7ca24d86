#pragma once

#include <hardwire/circuit/encoder.hpp>

#include <cstdint>
#include <span>

namespace hardwire {

struct cell_place {
  float x = 0;
  float y = 0;
};

inline constexpr std::uint32_t max_candidates = 256;

/// How a model is trained. A model type may carry its own:
///
///     struct jets : classifier<...> { static constexpr hardwire::recipe recipe{.epochs = 50}; };
struct recipe {
  /// Passes over the training rows. 0 chooses by the number of rows.
  std::uint32_t epochs = 0;
  /// Rows a step, a multiple of 128. Each 128 are one thread's work.
  std::uint32_t batch = 256;
  /// AdamW's at the start. It falls to 0 along half a cosine.
  float learning_rate = 0.03F;
  float weight_decay = 0.1F;
  /// The share of input codes that each step replaces by another row's, against overfitting.
  float input_noise = 0.04F;
  /// The share of rows set aside to choose the epoch, up to 0.5. With 0 the last epoch is kept.
  float validation = 0.1F;
  /// For an autoencoder of rows scaled by their sum: where each feature lies on a sensor. The loss
  /// then counts how far a share was moved, and not only that it was.
  std::span<cell_place const> cells{};
  /// For the same: permutations of the features, one after another, that turn a row into one as
  /// likely. Each adds a copy of the training rows, whose feature i is the row's `permutation[i]`.
  std::span<std::uint32_t const> symmetries{};
  /// For a thermometer: whether a threshold that parts no values, or the same as another, is moved
  /// to where it does. Otherwise its bit is always 0, which leaves small Bloom filters less full.
  bool moves_idle_thresholds = true;
  /// For ULEEN: the share of filters' answers that each step leaves out.
  float dropout = 0.1F;
  /// The share that is removed: of a submodel's filters, KANELÉ's edges or a DWN's hidden tables.
  float pruned = 0.3F;
  /// The share of the run that comes after the pruning.
  float fine_tuning = 0.5F;
  /// For ULEEN or a DWN: if not 0, a row is an image of this width. All pixels then share their
  /// thresholds, and training moves images by up to one pixel each way.
  std::uint32_t image_width = 0;
  /// Rounds of a search for the bits that each filter reads. ULEEN improves them input by input
  /// before training. A bleached model draws them afresh, and keeps the best.
  std::uint32_t wiring_rounds = 0;
  /// For a tree tensor network, as is the next: how a feature's values are spread over its angles.
  spacing angles = spacing::quantile;
  /// The share of the quarter turn that they cover, about its middle. Less is a smoother model.
  /// 0 chooses by the number of features.
  float arc = 0;
  /// The wires that each pin of a table chooses among while it trains. With 0, neurons keep the
  /// wiring that was drawn for them, and a DWN takes 16.
  std::uint32_t candidates = 0;
  /// For a DWN, as are the rest: the logit of a vote, times the root of a class's votes. Less is a
  /// smoother model. With 0, short trials on the validation rows choose it, and may also change
  /// `input_noise` and `warps`.
  float sharpness = 0;
  /// Whether images are shifted, turned and stretched a little, where `image_width` is set.
  bool warps = true;
  /// How much a pin's gradient draws on the addresses next to a row's own, from 0 to below 0.5.
  float smoothing = 0.15F;
  /// Shrinks a table's Walsh coefficients, each in proportion to its order.
  float spectral_decay = 0;
};

template <class Model>
inline constexpr recipe recipe_of{};

template <class Model>
  requires requires { Model::recipe; }
inline constexpr recipe recipe_of<Model> = Model::recipe;

}  // namespace hardwire
