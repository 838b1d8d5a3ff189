# shellcheck shell=bash
# The wheel, the source archive and a git URL must each give the package and its program, in a fresh environment
# away from the checkout. pip's git install takes HEAD. Where $TORCH_PYTHON names a Python with PyTorch,
# Transformers and pandas, the first lines of "Getting started" are run too.
need git python3-venv binutils
need_python twine
source packaging/wheel/build.sh
checkout=$PWD
build_wheels "$SCRATCH/dist" "$(uname -m)-linux"
wheel=$(echo "$SCRATCH"/dist/*.whl)

twine check --strict "$SCRATCH"/dist/*
[[ $wheel == *-py3-none-*manylinux_2_17_* ]]
python3 -m zipfile -e "$wheel" "$SCRATCH/unpacked"
for package in "${SOURCE_PACKAGES[@]}"; do
  grep -q "^  $package " "$SCRATCH"/unpacked/*.dist-info/licenses/NOTICE
  grep -qi 'copyright' "$SCRATCH"/unpacked/*.dist-info/licenses/"$package"/copyright
done
needed=$(readelf -d "$SCRATCH"/unpacked/*.data/scripts/tracecsv | grep NEEDED | grep -vE 'lib(c|m|pthread|dl|rt|util)\.so|ld-linux' || true)
[[ -z $needed ]]

# nth_python_block N
nth_python_block() {
  awk -v wanted="$1" '/^```/ { inside = $0 == "```python" && ++seen == wanted; next } inside' "$checkout/docs/getting-started.md"
}

works_from() (
  cd "$(mktemp -d -p "$SCRATCH")" || exit
  python3 -m venv venv
  venv/bin/pip install --quiet --disable-pip-version-check "$1"
  [[ $(venv/bin/tracecsv --version) == $("$checkout/build/bin/tracecsv" --version) ]] # the same scanner and inflater
  venv/bin/python -B -m unittest discover -s "$checkout/tests/python"

  zcat "$checkout"/tests/data/real/lenet/*.gz >trace.json
  zstd -q trace.json && xz -k trace.json && zip -q trace.zip trace.json && tar czf trace.tgz trace.json
  iconv -t UTF-16 trace.json >utf16.json
  for input in trace.* utf16.json "$checkout"/tests/data/profilers/*.sqlite*; do
    cmp <(venv/bin/tracecsv -q "$input") <("$checkout/build/bin/tracecsv" -q "$input")
  done

  [[ -n ${TORCH_PYTHON:-} ]] || exit 0
  "$TORCH_PYTHON" -c 'import site; print(*site.getsitepackages())' >"$(echo venv/lib/*/site-packages)/torch.pth"
  {
    nth_python_block 2
    nth_python_block 1
    echo '(row,) = layers[layers["stack"].str.contains(r"h\.3\.mlp\.c_fc")].itertuples()'
    echo 'assert row.cpu_total_us > row.backward_cpu_us > 0, row'
  } >five_lines.py
  venv/bin/python five_lines.py
)

need zstd xz-utils zip
for source in "$wheel" "git+file://$checkout" "$SCRATCH"/dist/*.tar.gz; do
  works_from "$source"
done
