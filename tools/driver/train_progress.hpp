#pragma once

#include <hardwire/train/epochs.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

namespace hardwire::tools {

/// Training's progress on standard error: one changing line on a terminal, else a line now and
/// then.
class progress_line {
 public:
  progress_line() = default;
  progress_line(progress_line const&) = delete;
  progress_line& operator=(progress_line const&) = delete;
  ~progress_line() {
    if (is_terminal_ && has_shown_) std::fputc('\n', stderr);
  }

  void show(train::progress const& now) {
    double const elapsed = std::chrono::duration<double>(clock::now() - start_).count();
    if (has_shown_ && now.done < 1 && elapsed < shown_at_ + (is_terminal_ ? 0.2 : 2)) return;
    std::string line = fmt::format("{:3.0f}%  epoch {}/{}  loss {:.4f}", std::floor(100 * now.done),
                                   now.epoch, now.epochs, now.loss);
    if (now.trial != 0) line = fmt::format("trying recipe {}  loss {:.4f}", now.trial, now.loss);
    if (now.validation_accuracy)
      line += fmt::format("  validation {:.2f}%", 100 * *now.validation_accuracy);
    if (now.validation_loss) line += fmt::format("  validation {:.4f}", *now.validation_loss);
    // The pace is measured from the first report, which leaves out the time to encode the rows.
    if (!has_shown_ || now.trial != 0) {
      first_at_ = elapsed;
      first_trained_ = now.done - now.resumed;
    } else if (double const trained = now.done - now.resumed - first_trained_; trained > 0) {
      auto const left = std::lround((elapsed - first_at_) / trained * (1 - now.done));
      line += fmt::format("  {}:{:02} left", left / 60, left % 60);
    }
    if (is_terminal_)
      fmt::print(stderr, "\r{:<76}", line);
    else
      fmt::print(stderr, "{}\n", line);
    has_shown_ = true;
    shown_at_ = elapsed;
  }

 private:
  using clock = std::chrono::steady_clock;

  clock::time_point start_ = clock::now();
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool has_shown_ = false;
  double shown_at_ = 0;
  double first_at_ = 0;
  double first_trained_ = 0;
};

}  // namespace hardwire::tools
