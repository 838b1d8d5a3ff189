# shellcheck shell=bash
# The report must work in a real browser: no error and no request, and its timeline, tree, tables and flame graph respond.
need chromium python3

hostile='<script>alert(1)</script><img src=x>'
zcat tests/data/real/transformer_after/*.gz | sed "s|\"MLP\"|\"$hostile\"|" |
  tracecsv report --baseline tests/data/real/transformer_before --quiet -o "$SCRATCH/report.html"
python3 tests/outside/browser.py "$SCRATCH/report.html" "$hostile"
