#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/analysis/gnuplot.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/write_file.hpp>

#include "eda/process.hpp"

#include <string>

namespace hardwire::plot {

/// For a program to call before long work whose end is a plot.
inline void require_gnuplot() {
  if (!eda::is_installed("gnuplot"))
    throw error("plots need gnuplot, which is not on PATH; install it (on Debian, gnuplot-nox)");
}

/// The chart as an SVG document.
inline std::string svg(analysis::chart const& c) {
  require_gnuplot();
  std::string const script = analysis::gnuplot_script(c);
  eda::work_folder const work;
  write_file(work.path() / "chart.gp", script);
  eda::run("gnuplot", {"--default-settings", "chart.gp"}, work.path()).require_success();
  return eda::read_text(work.path() / "chart.svg");
}

}  // namespace hardwire::plot
