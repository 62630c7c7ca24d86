#pragma once

#include "../harness.hpp"
#include "engine.hpp"

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <cstring>
#include <thread>

namespace matrix {

using harness::verilated_stream;

/// One model's timings. Each contender is checked before its benchmarks are added.
class contest {
 public:
  static constexpr std::size_t rows = 10'000;

  /// `values` are whole raw rows, which are repeated as needed.
  contest(hardwire::saved_model const& model, std::span<float const> values)
      : core_(model.core.view()),
        encoder_(model.encoder.view()),
        width_(answer_width(core_)),
        values_(repeated(values, encoder_.columns)) {
    std::vector<std::uint8_t> first(rows * core_.inputs);
    for (std::size_t r = 0; r < rows; ++r)
      hardwire::reference::encode(encoder_, values_at(r, 1),
                                  std::span(first).subspan(r * core_.inputs));
    codes_ = repeated<std::uint8_t>(first, core_.inputs);
    packed_ = packed_rows();
    out_.resize(std::max(most_codes(), most_floats()) * width_);
    for (std::size_t r = 0; r < checked_rows; ++r)
      reference_.push_back(hardwire::reference::values(core_, codes_at(r, 1)));
  }

  std::size_t most_codes() const { return codes_.size() / core_.inputs; }
  std::size_t most_floats() const { return values_.size() / encoder_.columns; }

  void add_engine(std::string const& name, engine_calls const& calls) {
    contender const& engine = calls.from_codes;
    for (std::size_t const batch : {std::size_t{1}, std::size_t{100}, rows, million}) {
      add_codes(name, engine, batch);
      std::size_t const call = std::min(batch, most_floats());
      add_checked(fmt::format("{}/floats/{}", name, batch), call, [this, calls, call](auto first) {
        calls.from_floats(values_at(first, call), out_at(first, call));
      });
    }
    add_checked(fmt::format("{}/packed/{}", name, rows), rows,
                [this, calls](auto) { calls.from_packed(packed_, out_at(0, rows)); });
    for (std::size_t const threads : {1U, std::thread::hardware_concurrency()}) {
      std::size_t const share = most_codes() / threads;
      harness::add(fmt::format("{}/threads/{}", name, threads), share * threads, [=, this] {
        std::vector<std::jthread> workers(threads);
        for (std::size_t t = 0; t < threads; ++t)
          workers[t] = std::jthread(engine, codes_at(t * share, share), out_at(t * share, share));
      })->UseRealTime();
    }
  }

  void add_codes(std::string const& name, contender const& engine, std::size_t batch) {
    std::size_t const call = std::min(batch, most_codes());
    add_checked(fmt::format("{}/codes/{}", name, batch), call, [this, engine, call](auto first) {
      engine(codes_at(first, call), out_at(first, call));
    });
  }

  void add_verilator(verilated_stream* stream) {
    std::vector<std::int32_t> expected;
    expected.reserve(checked_rows * core_.outputs.size());
    for (auto const& values : reference_)
      for (std::uint32_t const f : core_.outputs) expected.push_back(values[f]);
    harness::add_verilator("verilator", stream, latency_of(core_), core_, codes_at(0, rows),
                           expected);
  }

  /// The copy is as large as the batch's input.
  void add_memcpy() {
    auto const add = [](std::string const& name, std::size_t count, auto from) {
      harness::add(name, count, [from, to = std::vector<std::byte>(from.size_bytes())]() mutable {
        std::memcpy(to.data(), from.data(), from.size_bytes());
        benchmark::DoNotOptimize(to.data());
      });
    };
    add(fmt::format("memcpy/codes/{}", rows), rows, codes_at(0, rows));
    add(fmt::format("memcpy/floats/{}", rows), rows, values_at(0, rows));
  }

 private:
  static constexpr std::size_t million = 1'000'000;
  static constexpr std::size_t checked_rows = 600;  // a whole block and part of the next
  static constexpr std::size_t max_batch_bytes = std::size_t{128} << 20;

  template <class T>
  static std::vector<T> repeated(std::span<T const> items, std::size_t width) {
    std::size_t const size = std::clamp(max_batch_bytes / sizeof(T) / width, rows, million) * width;
    std::vector<T> all;
    all.reserve(size);
    while (all.size() < size)
      all.insert(all.end(), items.data(), items.data() + std::min(items.size(), size - all.size()));
    return all;
  }

  static hardwire::error disagreement(std::string const& name, std::size_t row) {
    return hardwire::error(
        fmt::format("{} disagrees with the reference evaluator on row {}", name, row + 1));
  }

  std::vector<std::uint8_t> packed_rows() const {
    std::vector<std::uint32_t> const words = harness::packed_words(core_, codes_at(0, rows));
    std::size_t const pitch = (in_bits(core_) + 7) / 8;
    std::vector<std::uint8_t> packed(rows * pitch);
    for (std::size_t r = 0; r < rows; ++r)
      std::memcpy(&packed[r * pitch], &words[r * (words.size() / rows)], pitch);
    return packed;
  }

  codes codes_at(std::size_t first, std::size_t count) const {
    return std::span(codes_).subspan(first * core_.inputs, count * core_.inputs);
  }
  std::span<float const> values_at(std::size_t first, std::size_t count) const {
    return std::span(values_).subspan(first * encoder_.columns, count * encoder_.columns);
  }
  answers out_at(std::size_t first, std::size_t count) {
    return std::span(out_).subspan(first * width_, count * width_);
  }

  /// `run(first)` answers `call` rows.
  void add_checked(std::string const& name, std::size_t call, auto const& run) {
    std::ranges::fill(out_at(0, checked_rows), 0xff);
    for (std::size_t first = 0; first < checked_rows; first += call) run(first);
    for (std::size_t r = 0; r < checked_rows; ++r)
      for (std::size_t i = 0; i < width_; ++i) {
        auto const f = core_.decision == hardwire::no_field ? core_.outputs[i] : core_.decision;
        if (out_[r * width_ + i] != reference_[r][f]) throw disagreement(name, r);
      }
    std::size_t const count = std::max(call, rows);
    harness::add(name, count, [=] {
      for (std::size_t first = 0; first < count; first += call) run(first);
    });
  }

  hardwire::circuit core_;
  hardwire::encoder encoder_;
  std::size_t width_;
  std::vector<float> values_;
  std::vector<std::uint8_t> codes_, packed_, out_;
  std::vector<hardwire::detail::buffer<std::int32_t>> reference_;
};

}  // namespace matrix
