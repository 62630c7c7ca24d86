#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/dwn_rows.hpp>
#include <hardwire/train/dwn_tables.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

inline constexpr std::uint32_t usual_dwn_candidates = 16;

/// The wires that a pin chooses among, and their scores. The first is in use, and scores 0.
struct pin_choice {
  std::span<float> wires;  ///< Whole numbers, so that a checkpoint holds one kind of array.
  std::span<float> scores;
  float& mean_square;  ///< Of the scores' gradients.

  std::uint32_t wire(std::size_t index) const { return static_cast<std::uint32_t>(wires[index]); }

  /// Puts the best wire first. The others fall back by `margin`, so that none returns at once.
  void choose(float margin) const {
    auto const best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    if (best == 0) return;
    float const lead = scores[best];
    std::swap(wires[0], wires[best]);
    std::swap(scores[0], scores[best]);
    for (float& score : scores) score -= lead + margin;
    scores[0] = 0;
  }
};

/// A DWN in training. Wires are numbered through the inputs, then the tables, then one that is
/// always 0. Hidden layers start with spare tables, which `prune` removes.
class dwn_state {
 public:
  struct layer {
    tables shape;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  /// For each table: its entries, its use, and for each pin its choice.
  std::vector<float> parameters;
  std::vector<float> mean;  ///< Adam's, of the entries alone.
  std::vector<float> mean_square;
  std::vector<wired_table> wired;  ///< Follows from `parameters`, through `rewire`.

  dwn_state(topology const& t, recipe const& how, std::vector<std::uint32_t> lively,
            generator random)
      : spec_(t.dwn),
        fingerprint_(fingerprint(t)),
        inputs_(t.features * t.dwn.thresholds),
        image_width_(how.image_width),
        candidates_(how.candidates == 0 ? usual_dwn_candidates : how.candidates),
        lively_(std::move(lively)) {
    std::uint32_t count = 0;
    for (std::size_t l = 0; l < spec_.layers.size(); ++l) {
      bool const has_spares = l + 1 < spec_.layers.size() && spec_.layers[l + 1].learns_wiring;
      double const start =
          spec_.layers[l].count / (has_spares ? 1 - std::min(how.pruned, 0.75F) : 1.0);
      layers_.push_back({spec_.layers[l], count, count + static_cast<std::uint32_t>(start)});
      count = layers_.back().end;
    }
    parameters.resize(count * stride());
    mean.resize(count * table_entries);
    mean_square = mean;
    wired.resize(count);
    is_pruned_.resize(count);
    for (layer const& l : layers_) initialise(l, random);
    rewire();
  }

  dwn_spec const& spec() const { return spec_; }
  std::span<layer const> layers() const { return layers_; }
  std::uint32_t inputs() const { return inputs_; }
  std::size_t wires() const { return inputs_ + wired.size() + 1; }

  float* entries(std::size_t table) { return &parameters[table * stride()]; }
  /// How much the loss depends on a table. Below 0 once it is pruned.
  float& use(std::size_t table) { return entries(table)[table_entries]; }
  bool is_pruned(std::size_t table) const { return is_pruned_[table] != 0; }
  pin_choice choice(std::size_t table, std::size_t pin) {
    float* const own = entries(table) + table_entries + 1 + pin * (2 * candidates_ + 1);
    return {{own, candidates_}, {own + candidates_, candidates_}, own[2 * candidates_]};
  }

  void rewire(layer const& l, std::size_t table) {
    wired_table& own = wired[table];
    for (std::size_t pin = 0; pin < own.pins.size(); ++pin)
      own.pins[pin] = pin < l.shape.fan_in ? choice(table, pin).wire(0)
                                           : static_cast<std::uint32_t>(wires() - 1);
    own.truth = 0;
    for (std::size_t a = 0; a < table_entries; a += simd::lanes()) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(simd::floats{},
                        hn::Gt(hn::LoadU(simd::floats{}, entries(table) + a), simd::all(0)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      own.truth |= bits << a;
    }
  }

  void rewire() {
    for (layer const& l : layers_)
      for (std::size_t table = l.first; table < l.end; ++table) {
        is_pruned_[table] = use(table) < 0 ? 1 : 0;
        rewire(l, table);
      }
  }

  /// Gives the worse half of a pin's candidates new wires. Half of those for an input lie near the
  /// one in use, which tunes its threshold, or its place in an image.
  void redraw(layer const& l, pin_choice const& pin, generator& random) const {
    float sorted[max_candidates];
    float* const end = std::copy(pin.scores.begin() + 1, pin.scores.end(), sorted);
    std::size_t left = pin.scores.size() / 2;
    if (left == 0) return;
    std::nth_element(sorted, sorted + left - 1, end);
    for (std::size_t c = 1; c < pin.scores.size() && left > 0; ++c) {
      if (pin.scores[c] > sorted[pin.scores.size() / 2 - 1]) continue;
      --left;
      pin.wires[c] = static_cast<float>(
          l.first == 0 && random.below(2) == 0 ? near(pin.wire(0), random) : draw(l, random));
      pin.scores[c] = newcomer_score;
    }
  }

  /// Removes the least used tables until each layer has this share of its spares left.
  void prune(float share_left, generator random) {
    for (layer const& l : std::span(layers_).first(layers_.size() - 1)) {
      std::vector<std::uint32_t> alive;
      for (std::uint32_t table = l.first; table < l.end; ++table)
        if (!is_pruned(table)) alive.push_back(table);
      std::size_t const kept =
          l.shape.count + static_cast<std::size_t>(
                              share_left * static_cast<float>(l.end - l.first - l.shape.count));
      if (alive.size() <= kept) continue;
      std::ranges::sort(alive, std::greater{},
                        [this](std::uint32_t table) { return std::pair(use(table), table); });
      for (std::uint32_t const table : std::span(alive).subspan(kept)) {
        use(table) = -1;
        is_pruned_[table] = 1;
      }
      replace_pruned((&l)[1], random);
    }
  }

  /// Once no spare table is left.
  owned_weights weights() const {
    owned_weights w{fingerprint_};
    std::vector<std::uint32_t> place(wired.size());
    for (layer const& l : layers_)
      for (std::uint32_t table = l.first, kept = 0; table < l.end; ++table) {
        if (is_pruned(table)) continue;
        place[table] = kept++;
        for (std::uint32_t const wire : std::span(wired[table].pins).first(l.shape.fan_in))
          w.wiring.push_back(wire < inputs_ ? wire : place[wire - inputs_]);
        std::uint64_t const truth =
            wired[table].truth & ~std::uint64_t{0} >> (64 - (1U << l.shape.fan_in));
        w.parameters.push_back(static_cast<std::int32_t>(truth));
        w.parameters.push_back(static_cast<std::int32_t>(truth >> 32));
      }
    return w;
  }

 private:
  /// A new candidate must gain this much on the wire in use.
  static constexpr float newcomer_score = -0.1F;

  std::size_t stride() const { return table_entries + 1 + max_dwn_fan_in * (2 * candidates_ + 1); }

  /// The first wiring uses the layer before evenly, as shuffled decks of it.
  void initialise(layer const& l, generator& random) {
    std::vector<std::uint32_t> deck;
    for (std::size_t table = l.first; table < l.end; ++table) {
      for (float& entry : std::span(entries(table), table_entries)) entry = 2 * random.unit() - 1;
      for (std::size_t p = 0; p < l.shape.fan_in; ++p) {
        if (deck.empty()) {
          if (l.first == 0) deck = lively_;
          for (std::uint32_t before = l.first == 0 ? 0 : (&l)[-1].first; before < l.first; ++before)
            deck.push_back(inputs_ + before);
          random.shuffle(deck);
        }
        pin_choice const pin = choice(table, p);
        pin.wires[0] = static_cast<float>(deck.back());
        deck.pop_back();
        for (std::size_t c = 1; c < candidates_; ++c) {
          pin.wires[c] = static_cast<float>(draw(l, random));
          pin.scores[c] = newcomer_score * random.unit();
        }
      }
    }
  }

  std::uint32_t draw(layer const& l, generator& random) const {
    if (l.first == 0) return lively_[random.next() % lively_.size()];
    layer const& before = (&l)[-1];
    for (;;)
      if (std::uint32_t const table = before.first + random.below(before.end - before.first);
          !is_pruned(table))
        return inputs_ + table;
  }

  std::uint32_t near(std::uint32_t wire, generator& random) const {
    auto const moved = [&](std::uint32_t at, std::uint32_t reach, std::uint32_t end) {
      std::uint32_t const first = at - std::min(at, reach);
      return first + random.below(std::min(at + reach + 1, end) - first);
    };
    std::uint32_t feature = wire / spec_.thresholds;
    if (image_width_ != 0) {
      std::uint32_t const row =
          moved(feature / image_width_, 1, inputs_ / spec_.thresholds / image_width_);
      feature = row * image_width_ + moved(feature % image_width_, 1, image_width_);
    }
    return feature * spec_.thresholds + moved(wire % spec_.thresholds, 4, spec_.thresholds);
  }

  void replace_pruned(layer const& readers, generator& random) {
    for (std::size_t table = readers.first; table < readers.end; ++table) {
      for (std::size_t p = 0; p < readers.shape.fan_in; ++p) {
        pin_choice const pin = choice(table, p);
        for (std::size_t c = 0; c < candidates_; ++c) {
          if (!is_pruned(pin.wire(c) - inputs_)) continue;
          pin.wires[c] = static_cast<float>(draw(readers, random));
          pin.scores[c] = -1;
        }
        pin.choose(0);
        pin.scores[0] = 0;
      }
      rewire(readers, table);
    }
  }

  dwn_spec spec_;
  std::uint64_t fingerprint_;
  std::uint32_t inputs_;
  std::uint32_t image_width_;
  std::size_t candidates_;
  std::vector<std::uint32_t> lively_;
  std::vector<layer> layers_;
  /// Follows from `use`, whose cache lines belong to the thread that updates the table.
  std::vector<std::uint8_t> is_pruned_;
};

}  // namespace hardwire::train
