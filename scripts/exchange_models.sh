#!/bin/sh
# Trains each kind of model with each of two commands, and checks that both predict the same from
# it. `make arm` gives it this machine's command and an emulated one.
set -eu

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
awk 'BEGIN {
  srand(1)
  print "a,b,colour,shape,size"
  for (row = 0; row < 600; ++row) {
    a = rand(); b = rand()
    print a "," (row % 9 ? b : "") ",c" row % 4 ",s" int(2 * a + b) "," a * b + row % 4
  }
}' >"$folder/rows.csv"

while read -r flags; do
  for trainer in "$1" "$2"; do
    $trainer train "$folder/rows.csv" $flags -o "$folder/model.hw" >/dev/null
    case "$flags" in *size*) wanted="" ;; *) wanted=--proba ;; esac
    $1 predict "$folder/model.hw" "$folder/rows.csv" $wanted | tr , '\n' >"$folder/first"
    $2 predict "$folder/model.hw" "$folder/rows.csv" $wanted | tr , '\n' >"$folder/second"
    # Instruction sets round single-precision kernel values differently.
    paste "$folder/first" "$folder/second" | awk '
      $1 != $2 && ($1 !~ /^[-0-9]/ || ($1 - $2) ^ 2 > 1e-8) { print "Differs:", $0; ++faults }
      END { exit faults || NR <= 600 }'
  done
  echo "The same from either file: $flags"
done <<EOF
--target shape --model svm --probability
--target shape --model svm --probability --n-landmarks 30
--target shape --model linear --probability
--target shape --model tree
--target shape --model forest
--target size --model svm
--target size --model linear
--target size --model tree
--target size --model forest
EOF
