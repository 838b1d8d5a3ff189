# shellcheck shell=bash
# Each way to install must give a tracecsv that works away from the checkout. wheel.sh has those through pip.
need dpkg-dev file pkg-config man-db zsh
checkout=$PWD

turns_a_trace_into_timings_and_a_report() (
  trace=$checkout/tests/data/real/transformer_before/transformer_before.pt.trace.json.gz
  cd "$(mktemp -d -p "$SCRATCH")" || exit
  zcat "$trace" | env PATH="$1" tracecsv >timings.csv
  cmp timings.csv <("$checkout/build/bin/tracecsv" "$trace")
  env PATH="$1" tracecsv report --quiet -o report.html <"$trace"
  grep -q 'Attention is unfused' report.html
)

# bash_offers PROGRAM WORD... prints the completions of the last word.
bash_offers() (
  # shellcheck source=/dev/null
  source "$prefix/share/bash-completion/completions/$1"
  COMP_WORDS=("$@")
  COMP_CWORD=$(($# - 1))
  cd "$SCRATCH" && "_$1" "$1" "${*: -1}" "${*: -2:1}"
  echo "${COMPREPLY[*]}"
)

# zsh_completes LINE RESULT presses Tab in a real zsh.
zsh_completes() {
  # shellcheck disable=SC2016 # zsh expands these
  timeout 20 zsh -f -c '
    zmodload zsh/zpty
    zpty shell zsh -f
    zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D"
    zpty -w -n shell "$2$(printf "\t")"
    zpty -r -m shell seen "*$3*"' zsh "$prefix/share/zsh/site-functions" "$1" "$2"
}

# cmake --install
prefix=$SCRATCH/prefix
cmake --install build --prefix "$prefix" >/dev/null
turns_a_trace_into_timings_and_a_report "$prefix/bin"
for program in "$prefix"/bin/*; do
  man --warnings -l "$prefix/share/man/man1/${program##*/}.1" >"$SCRATCH/man.txt" 2>"$SCRATCH/warnings.txt"
  [[ ! -s $SCRATCH/warnings.txt ]]
  "$program" --help | grep -oE -- '--[a-z-]+' | xargs -I OPTION grep -qe OPTION "$SCRATCH/man.txt"
done
[[ $(bash_offers tracecsv rep) == report ]]
[[ $(bash_offers tracecsv report log --base) == --baseline ]]
[[ $(bash_offers tracecsv steps --base) == '' ]]
[[ $(bash_offers tracecsv report --format h) == html ]]
[[ $(bash_offers tracebench len) == lenet ]]
[[ $(bash_offers tracebench graph lenet --on) == --onnx ]]
zsh_completes 'tracebench transf' transformer
zsh_completes 'tracecsv roo' roofline
zsh_completes 'tracecsv report --base' baseline
zsh_completes 'tracecsv report --format ht' html

# The profiler's example, through pkg-config and through CMake
(
  mkdir "$SCRATCH/example" && cd "$SCRATCH/example" && cp "$checkout/workloads/engine/profiler/example.c" .
  read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name traceprof.pc)") pkg-config --cflags --libs traceprof)
  cc example.c "${flags[@]}" -o example
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(example C)
find_package(traceprof 0.1 REQUIRED)
add_executable(example example.c)
target_link_libraries(example traceprof::traceprof)
END
  cmake -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  cmake --build build >/dev/null
  for example in ./example build/example; do
    rm -rf log
    "$example" >/dev/null
    "$prefix/bin/tracecsv" log --quiet | grep -q '^ProfilerStep'
  done
)

# The Debian package, unpacked so that this machine stays as it is
cpack --config build/CPackConfig.cmake -B "$SCRATCH/deb" >/dev/null
apt-get install --simulate -qq "$SCRATCH"/deb/tracecsv_*.deb >/dev/null
dpkg-deb --field "$SCRATCH"/deb/tracecsv_*.deb Depends | grep -q libjansson
dpkg-deb --extract "$SCRATCH"/deb/tracecsv_*.deb "$SCRATCH/root"
[[ -f $SCRATCH/root/usr/share/man/man1/tracecsv.1.gz && -f $SCRATCH/root/usr/share/zsh/vendor-completions/_tracecsv ]]
turns_a_trace_into_timings_and_a_report "$SCRATCH/root/usr/bin"
