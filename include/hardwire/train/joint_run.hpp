#pragma once

#include <hardwire/train/checkpoint.hpp>
#include <hardwire/train/epochs.hpp>

#include <cstddef>
#include <mutex>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::train::detail {

/// Shows several fits, which may run at once, as one: one progress and one checkpoint, in which
/// fit 3's arrays are named "fit3_...". The caller's callbacks are never entered twice at a time.
class joint_run {
 public:
  joint_run(std::size_t fits, checkpoint saved, callbacks tell)
      : saved_(std::move(saved)), tell_(std::move(tell)), done_(fits), resumed_(fits) {}

  checkpoint saved(std::size_t fit) {
    std::scoped_lock const lock(mutex_);
    std::string const start = prefix(fit);
    checkpoint part;
    for (auto const& [name, array] : saved_)
      if (name.starts_with(start)) part[name.substr(start.size())] = array;
    return part;
  }

  void save(std::size_t fit, checkpoint const& part) {
    if (!tell_.on_checkpoint) return;
    std::scoped_lock const lock(mutex_);
    std::string const start = prefix(fit);
    std::erase_if(saved_, [&](auto const& entry) { return entry.first.starts_with(start); });
    for (auto const& [name, array] : part) saved_[start + name] = array;
    tell_.on_checkpoint(saved_);
  }

  /// For a fit that an earlier run finished.
  void skip(std::size_t fit) {
    std::scoped_lock const lock(mutex_);
    done_[fit] = resumed_[fit] = 1;
  }

  callbacks callbacks_of(std::size_t fit) {
    callbacks own;
    if (tell_.on_progress) own.on_progress = [this, fit](progress const& now) { report(fit, now); };
    if (tell_.on_checkpoint)
      own.on_checkpoint = [this, fit](checkpoint const& part) { save(fit, part); };
    return own;
  }

 private:
  static std::string prefix(std::size_t fit) { return fmt::format("fit{}_", fit); }
  static double mean(std::vector<double> const& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  }

  void report(std::size_t fit, progress now) {
    std::scoped_lock const lock(mutex_);
    done_[fit] = now.done;
    resumed_[fit] = now.resumed;
    now.done = mean(done_);
    now.resumed = mean(resumed_);
    tell_.on_progress(now);
  }

  std::mutex mutex_;
  checkpoint saved_;
  callbacks tell_;
  std::vector<double> done_;
  std::vector<double> resumed_;
};

}  // namespace hardwire::train::detail
