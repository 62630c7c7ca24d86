#pragma once

// A tree tensor network in float64: its value on rows, its canonical form, and its saved form.
#include <hardwire/train/tree_canonical.hpp>
#include <hardwire/train/tree_store.hpp>
#include <hardwire/train/tree_value.hpp>
