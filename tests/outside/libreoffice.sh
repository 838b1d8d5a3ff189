# shellcheck shell=bash
# LibreOffice must open timings.csv with numbers as numbers and labels as text, and what it saves must read back.
need libreoffice-calc

tracecsv tests/data/real/odd_names --quiet -o "$SCRATCH/timings.csv"
convert() {
  soffice --headless "-env:UserInstallation=file://$SCRATCH/profile" --infilter=CSV:44,34,76 --convert-to "$1" \
    --outdir "$SCRATCH/out" "$SCRATCH/timings.csv" >/dev/null
}
convert fods
grep -q '=1+1</text:p>' "$SCRATCH/out/timings.fods"
if grep -q 'table:formula' "$SCRATCH/out/timings.fods"; then exit 1; fi
grep -q "office:value-type=\"float\" office:value=\"13\"" "$SCRATCH/out/timings.fods"

convert 'csv:Text - txt - csv (StarCalc):59,34,76'
# Spaces around a name are lost once its quotes are.
cmp <(tracecsv "$SCRATCH/out/timings.csv" | grep -v padded) <(grep -v padded "$SCRATCH/timings.csv")
