#!/bin/sh
# Makes the figures of the README and the docs from the penguins table that `make demo` leaves.
set -eu

cd build/demo
PATH="$PWD/../release:$PATH"

# Two columns make the boundary exact. The rows drawn are the training rows, as a warning will say.
hingewood train penguins.csv --target species --drop island,sex,year,body_mass_g,bill_depth_mm \
  -o two_columns.hw --quiet
hingewood report two_columns.hw penguins.csv --figures svm --quiet
hingewood train penguins.csv --target species --model tree --max-depth 2 -o tree.hw --quiet
hingewood report tree.hw penguins.csv --figures tree --quiet

mkdir -p ../../docs/figures
cp svm/boundary.svg svm/c_and_gamma.svg tree/tree.svg ../../docs/figures
