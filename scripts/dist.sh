#!/bin/sh
# Builds the source distribution and, from that, a wheel that holds its own shared libraries.
# `make dist` prepares for this script.
set -eu

PATH="$PWD/.venv/bin:$PATH"
work=build/dist
rm -rf $work
mkdir -p $work/licences dist

# The licence of the headers that the wheel has compiled in. Apache's text is our own LICENSE.
for pair in eigen:libeigen3-dev cli11:libcli11-dev nlohmann-json:nlohmann-json3-dev; do
  notice=/usr/share/doc/${pair#*:}/copyright
  if [ ! -f "$notice" ]; then
    echo "$notice is missing. The wheel takes its libraries and their licences from Debian's" >&2
    echo "packages; on another system, use \`pip install .\`" >&2
    exit 1
  fi
  cp "$notice" "$work/licences/${pair%:*}.txt"
done
cp .venv/lib/python*/site-packages/nanobind-*.dist-info/licenses/LICENSE $work/licences/nanobind.txt
sed '/\*\//q' .venv/lib/python*/site-packages/nanobind/ext/robin_map/include/tsl/robin_map.h \
  >$work/licences/robin-map.txt

python -m build --sdist --outdir $work .
# From pip's cache would come the wheel of an earlier archive with this name.
python -m pip wheel --no-cache-dir --no-deps --wheel-dir $work/plain $work/*.tar.gz
auditwheel repair --wheel-dir $work/repaired $work/plain/*.whl

python -m wheel unpack --dest $work/unpacked $work/repaired/*.whl
# The shared libraries that auditwheel bundled, with a hash in each name, include those that
# libarchive links.
for library in $work/unpacked/*/*.libs/*; do
  name=$(basename "$library" | sed -E 's/-[0-9a-f]{8}[.]so/.so/')
  package=$(dpkg-query --search "*/$name" | sed -n '1s/:.*//p')
  cp "/usr/share/doc/$package/copyright" "$work/licences/$package.txt"
done
mv $work/licences "$(echo $work/unpacked/*/*.dist-info/licenses)/bundled"
python -m wheel pack --dest-dir dist $work/unpacked/*
cp $work/*.tar.gz dist
ls -l dist
