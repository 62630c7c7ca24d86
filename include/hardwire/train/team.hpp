#pragma once

#include <hardwire/cpu/simd.hpp>  // Before oneTBB, so that Highway quiets g++ 12 about the intrinsics.

#include <hwy/cache_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace hardwire::train {

/// Threads for a train of short loops. Each starts every loop on the same part of it, so the data
/// of that part stays in its cache, and then takes from the far ends of the others' parts.
///
/// The helpers are oneTBB tasks that stay from loop to loop, and leave when none comes. The caller
/// never waits for one to arrive, so where the arena's threads are busy it does all the work
/// itself.
class team {
 public:
  /// Of at most so many threads, in the calling thread's arena. It must be used and destroyed
  /// there.
  explicit team(std::size_t most = SIZE_MAX)
      : seats_(std::clamp<std::size_t>(
            most, 1, static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()))) {}
  team(team const&) = delete;
  team& operator=(team const&) = delete;
  ~team() {
    is_dismissed_.store(true, std::memory_order_relaxed);
    helpers_.wait();
  }

  std::size_t size() const { return seats_.size(); }

  /// Calls `body(i)` or `body(i, seat)` once for each `i` below `count`. No two calls at one time
  /// have the same seat, which is below `size()`. A body must not start a loop of this team.
  template <class Body>
  void each(std::size_t count, Body const& body) {
    auto const call = [&body](std::size_t i, [[maybe_unused]] std::size_t seat) {
      if constexpr (std::invocable<Body, std::size_t>)
        body(i);
      else
        body(i, seat);
    };
    run(count, call);
  }

 private:
  using loop_body = std::function<void(std::size_t, std::size_t)>;
  using clock = std::chrono::steady_clock;

  static constexpr std::chrono::microseconds patience{300};
  static constexpr std::uint64_t one_end = std::uint64_t{1} << 32;

  struct alignas(128) place {
    std::atomic<std::uint64_t> part{0};  ///< The next index, and above it the end.
    loop_body const* body = nullptr;     ///< To be read only after taking an index.
    alignas(64) std::atomic<bool> has_helper{false};
  };

  void run(std::size_t count, loop_body const& body) {
    std::size_t const used = std::min(count, size());
    if (used <= 1) {
      for (std::size_t i = 0; i < count; ++i) body(i, 0);
      return;
    }
    for (std::size_t seat = 1; seat < used; ++seat) hire(seat);
    goal_ += count;
    for (std::size_t seat = used; seat-- > 0;) {
      seats_[seat].body = &body;
      seats_[seat].part.store(count * (seat + 1) / used * one_end + count * seat / used,
                              std::memory_order_release);
    }
    goal_ -= work(0);
    spin_until([&] { return helped_.load(std::memory_order_acquire) == goal_; },
               [] { return true; });
    if (has_failed_.load(std::memory_order_relaxed)) {
      has_failed_ = false;
      std::rethrow_exception(std::exchange(failure_, {}));
    }
  }

  void hire(std::size_t seat) {
    if (seats_[seat].has_helper.load(std::memory_order_acquire)) return;
    seats_[seat].has_helper.store(true, std::memory_order_relaxed);
    helpers_.run([this, seat] { help(seat); });
  }

  void help(std::size_t seat) {
    place& own = seats_[seat];
    auto const has_work = [&] { return is_left(own.part.load(std::memory_order_relaxed)); };
    clock::time_point end;
    auto const stays = [&] {
      if (end == clock::time_point{}) end = clock::now() + patience;
      return !is_dismissed_.load(std::memory_order_relaxed) && clock::now() < end;
    };
    for (; spin_until(has_work, stays); end = {})
      helped_.fetch_add(work(seat), std::memory_order_release);
    own.has_helper.store(false, std::memory_order_release);
  }

  /// Yields now and then, since the thread that it waits for may need this core.
  static bool spin_until(auto const& is_ready, auto const& goes_on) {
    for (std::uint32_t spins = 1; !is_ready(); ++spins) {
      hwy::Pause();
      if (spins % 1024 != 0) continue;
      if (!goes_on()) return false;
      std::this_thread::yield();
    }
    return true;
  }

  static bool is_left(std::uint64_t part) { return part % one_end < part / one_end; }

  /// Returns how many indices it took.
  std::size_t work(std::size_t seat) {
    std::size_t taken = 0;
    for (std::size_t offset = 0; offset < size(); ++offset) {
      place& from = seats_[(seat + offset) % size()];
      for (std::uint64_t part = from.part.load(std::memory_order_relaxed); is_left(part);) {
        std::uint64_t const rest = offset == 0 ? part + 1 : part - one_end;
        if (!from.part.compare_exchange_weak(part, rest, std::memory_order_acquire)) continue;
        try {
          (*from.body)(offset == 0 ? part % one_end : rest / one_end, seat);
        } catch (...) {
          if (!has_failed_.exchange(true)) failure_ = std::current_exception();
        }
        ++taken;
        part = rest;
      }
    }
    return taken;
  }

  std::vector<place> seats_;
  std::atomic<bool> is_dismissed_{false};
  std::atomic<bool> has_failed_{false};
  std::exception_ptr failure_;
  tbb::task_group helpers_;
  alignas(64) std::atomic<std::size_t> helped_{0};  ///< Indices that helpers have ever finished.
  alignas(64) std::size_t goal_ = 0;  ///< Those that they have taken, at a loop's end.
};

}  // namespace hardwire::train
