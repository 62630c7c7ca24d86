#!/usr/bin/env bash
# The trainers of value_models.hpp as a user runs them. Usage: value_programs.sh REGRESSOR AUTOENCODER
set -euo pipefail
regressor=$1 autoencoder=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2; cat log >&2' ERR
cd "$work"

{
  echo sum,a,b,gap
  for a in {0..19}; do for b in {0..19}; do echo "$((a + b)),$a,$b,$((20 + a - b))"; done; done
} >rows.csv
printf 'cell,x,y\n0,0,0\n1,1,0\n2,2,0\n3,3,0\n' >cells.csv
fit=(--data rows.csv --out m.npz --epochs 100)

"$regressor" "${fit[@]}" --label sum,gap --json >log
grep -qE '"r2":0\.[89]' log
"$autoencoder" "${fit[@]}" --positions cells.csv --json >log
grep -qE '"emd":0\.[01]' log

sed -i '$d' cells.csv
"$autoencoder" "${fit[@]}" --positions cells.csv 2>log && exit 1
grep -q 'positions for 3 cells' log
