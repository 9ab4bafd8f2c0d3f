#!/usr/bin/env bash
# Sourced by the studies, which print Markdown.
set -euo pipefail

# predicted KEY FABRIC FLAG... prints one figure of the first row.
predicted() {
  gradex predict --fabric "$2" "${@:3}" --format json | jq -rs --arg key "$1" '.[1][$key]'
}

# row CELL...
row() { (IFS='|' && echo "| $* |" | sed 's/\([^ ]\)|\([^ ]\)/\1 | \2/g; s/\([^ ]\)|\([^ ]\)/\1 | \2/g'); }

# heading CELL...
heading() {
  row "$@"
  printf '|---%s|\n' "$(printf '|--:%.0s' "${@:2}")"
}

# figure FORMAT EXPRESSION
figure() { awk "BEGIN { printf \"$1\", $2 }"; }

# off GOT WANTED, in percent.
off() { figure '%+.1f%%' "100 * ($1 / $2 - 1)"; }

cpus() { echo "$(nproc) CPUs ($(sed -n 's/^model name\t: //p' /proc/cpuinfo | head -n 1))"; }

# origin machine|'' says how a page was made, and for timings on what.
origin() {
  echo "By \`scripts/measure-predictions ${0##*/}\`${1:+ on $(cpus)}."
}
