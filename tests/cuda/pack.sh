#!/usr/bin/env bash
# Packs what check_gpu.py needs into build/gpu-check and an archive of it, for a machine that cannot build it.
set -euo pipefail
cd "$(dirname "$0")/../.."

pack=build/gpu-check
programs=(build/bin/tracecsv build/bin/tracebench build/tests/test_gpu build/tests/with_gpu)
if [[ ! -x build/tests/test_gpu ]]; then
  echo "This build has no CUDA back end; docs/cuda.md says what it needs." >&2
  exit 1
fi

rm -rf $pack
mkdir -p $pack/bin $pack/lib
cp "${programs[@]}" $pack/bin
cp -r --parents tests/cuda/check_gpu.py tests/data bench/speed $pack
# The C and C++ libraries must be the other machine's own, since its driver uses them.
ldd "${programs[@]}" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|resolv|pthread|gcc_s|stdc\+\+)\.so/ { print $3 }' |
  sort -u | xargs cp -t $pack/lib
tar -czf $pack.tar.gz -C build gpu-check
echo "Packed $pack.tar.gz"
