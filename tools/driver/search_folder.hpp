#pragma once

#include "train_checkpoint.hpp"

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/train/search.hpp>

#include <fmt/core.h>

#include <exception>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::tools::searching {

enum class job_state { pending, failed, trained };

/// The output folder, which is all that a search's processes share. A job's result is one file,
/// named by its identity and written whole or not at all: the model, or why there is none.
class job_folder {
 public:
  explicit job_folder(std::filesystem::path root) : root_(std::move(root)) {
    std::filesystem::create_directories(root_ / "models");
  }

  std::filesystem::path const& root() const { return root_; }
  static std::string name_of(train::search_job const& job, char const* extension = "npz") {
    return fmt::format("models/{:016x}.{}", job.identity, extension);
  }

  saved_model load(train::search_job const& job) const { return io::load(root_ / name_of(job)); }

  /// Empty unless the job failed.
  std::string failure_of(train::search_job const& job) const {
    std::ifstream file(root_ / name_of(job, "failed"));
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::vector<job_state> states(train::search const& search) const {
    std::vector<job_state> all;
    for (train::search_job const& job : search.jobs()) {
      // Opening asks a network file system's server, which may know better than its cache.
      auto const has = [&](char const* extension) {
        return std::ifstream(root_ / name_of(job, extension)).is_open();
      };
      all.push_back(has("npz")      ? job_state::trained
                    : has("failed") ? job_state::failed
                                    : job_state::pending);
    }
    return all;
  }

  /// Whether the job has a sound model. Anything else is cleared, so that it is tried again.
  bool keep_if_trained(train::search_job const& job) const {
    std::filesystem::remove(root_ / name_of(job, "failed"));
    if (!std::filesystem::exists(root_ / name_of(job))) return false;
    try {
      load(job);
      std::filesystem::remove(root_ / name_of(job, "checkpoint"));
      return true;
    } catch (error const& damage) {
      fmt::print(stderr, "{}; training it again\n", damage.what());
      std::filesystem::remove(root_ / name_of(job));
      return false;
    }
  }

  /// Trains from the job's checkpoint if it has one. Returns why it failed, if it did.
  std::optional<std::string> run(train::search const& search, train::search_job const& job) const {
    std::string reason;
    try {
      checkpoint_file checkpoint(root_ / name_of(job, "checkpoint"), job.identity);
      auto const keep = [&](train::checkpoint const& state) { checkpoint.offer(state); };
      io::save(search.run(job, checkpoint.read(), {.on_checkpoint = keep}), root_ / name_of(job));
      checkpoint.remove();
      return {};
    } catch (std::bad_alloc const&) {
      reason = "out of memory";
    } catch (std::exception const& e) {
      reason = e.what();
    }
    write_file(root_ / name_of(job, "failed"), reason);
    return reason;
  }

 private:
  std::filesystem::path root_;
};

}  // namespace hardwire::tools::searching
