#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/npz.hpp>
#include <hardwire/train/checkpoint.hpp>

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

namespace hardwire::tools {

/// The checkpoint of one run, known by its `train::run_identity`.
class checkpoint_file {
 public:
  checkpoint_file(std::filesystem::path path, std::uint64_t identity)
      : path_(std::move(path)),
        identity_{{2},
                  std::vector{static_cast<std::uint32_t>(identity),
                              static_cast<std::uint32_t>(identity >> 32)}} {}

  /// Empty unless the file is this run's.
  train::checkpoint read() const {
    if (!std::filesystem::exists(path_)) return {};
    try {
      train::checkpoint saved = io::read_npz(path_);
      if (saved["identity"] == identity_) {
        fmt::print(stderr, "resuming from {}\n", path_.string());
        return saved;
      }
      fmt::print(stderr, "{} is of other data, another type, seed or recipe; starting afresh\n",
                 path_.string());
    } catch (error const& unreadable) {
      fmt::print(stderr, "{}; starting afresh\n", unreadable.what());
    }
    return {};
  }

  /// Skips a state that comes so soon after the last that writing would slow the training.
  void offer(train::checkpoint const& state) {
    auto const start = clock::now();
    if (start < due_) return;
    train::checkpoint marked = state;
    marked["identity"] = identity_;
    io::write_npz(path_, marked);
    due_ = clock::now() + std::chrono::seconds(1) + 20 * (clock::now() - start);
  }

  void remove() const { std::filesystem::remove(path_); }

 private:
  using clock = std::chrono::steady_clock;

  std::filesystem::path path_;
  named_array identity_;
  clock::time_point due_;
};

}  // namespace hardwire::tools
