#include "check_engines.hpp"
#include "tables.hpp"
#include "tiny.hpp"
#include "tiny_weights.hpp"

#include <hardwire/model/freeze.hpp>

int main() {
  return check_engines<hardwire::freeze<tiny, tiny_weights>, tables_circuit>(tiny_encoder);
}
