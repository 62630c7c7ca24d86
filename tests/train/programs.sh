#!/usr/bin/env bash
# train_digits and emit_digits as a user runs them. Usage: programs.sh TRAIN EMIT DIGITS_CSV
set -euo pipefail
train=$1 emit=$2 data=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
cd "$work"

# expect STATUS TEXT COMMAND...
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >log 2>&1 || status=$?
  if [[ $status != "$wanted" ]] || ! grep -qE -- "$text" log; then
    cat log
    return 1
  fi
}

gzip -dc "$data" >all.csv
head -n 1400 all.csv >train.csv
tail -n +1401 all.csv >test.csv
fit=("$train" --data train.csv --test test.csv)

expect 0 '"accuracy":0\.[89].*"samples":397' "${fit[@]}" --epochs 40 --out new/m.npz --header m.hpp --json
grep -q digits_weights m.hpp
expect 0 'cross-validation' "$train" --data "$data" --epochs 1 --out m.npz
expect 0 '--threads' "$train" --help
expect 2 'required' "${fit[@]}"
expect 2 'epochs' "${fit[@]}" --out m.npz --epochs 0
expect 2 'seed' "${fit[@]}" --out m.npz --seed -1
expect 1 'absent.csv' "$train" --data absent.csv --out m.npz
expect 1 'overwritten' "${fit[@]}" --out ./train.csv
cut -d, -f2- train.csv >narrow.csv
expect 1 '63 feature columns' "$train" --data narrow.csv --out m.npz

# A row number, a restated label, a malformed row and a repeat.
awk -F, -v OFS=, 'NR == 9 { $3 = "oops" } { print NR, "digit" $NF "x", $0 } NR == 5 { print 0, "digit" $NF "x", $0 }' all.csv >raw.csv
raw=("$train" --data raw.csv --epochs 2 --out m.npz)
expect 1 'raw.csv:10: column 5 .*--cull' "${raw[@]}"
expect 0 '"row_number".*"gives_answer".*"culled":1,"duplicates":1' \
  "${raw[@]}" --cull --deduplicate --test-share 0.2 --balance adasyn --json
expect 1 'It would use column 1, column 3,' "${raw[@]}" --cull --keep 1
expect 1 'two classes' "${raw[@]}" --cull --false-positive-rate 0.1
expect 2 'excludes' "${raw[@]}" --test test.csv --test-share 0.1

# A run killed after its first checkpoint resumes to the very file of a whole run.
expect 0 'accuracy' "${fit[@]}" --epochs 600 --out whole.npz
"${fit[@]}" --epochs 600 --out r.npz 2>/dev/null &
until [[ -e r.npz.checkpoint || -e r.npz ]]; do kill -0 $!; done
kill -KILL $!
wait $! || true
test ! -e r.npz
cp r.npz.checkpoint kept
expect 0 'resuming' "${fit[@]}" --epochs 600 --out r.npz --threads 1
cmp r.npz whole.npz
test ! -e r.npz.checkpoint
cp kept r.npz.checkpoint
expect 0 'starting afresh' "${fit[@]}" --epochs 2 --out r.npz
head -c 100 kept >r.npz.checkpoint
expect 0 'starting afresh' "${fit[@]}" --epochs 2 --out r.npz

expect 0 'wrote the core digits' "$emit" rtl
test -s rtl/core.json
expect 2 'DIR' "$emit"
