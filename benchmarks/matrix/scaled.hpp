#pragma once

#include "../../examples/models/jsc_amigolut_logicnet_s.hpp"

// Ten times the members are ten times the neurons, and outputs read the same share of them.
struct scaled_4 : jsc_amigolut_logicnet_s<4> {};
struct scaled_40 : jsc_amigolut_logicnet_s<40> {};
