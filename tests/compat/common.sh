#!/usr/bin/env bash
# What pin-release and check share. Both set `build` first, and work in a release's folder.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export PATH=${build:?}/bin:$PATH LC_ALL=C

# Prints a line for each spelling of each flag, and for each value that a shell offers for it.
list_flags() {
  {
    for command in $(gradex --help | sed -nE 's/^  ([a-z]+)  .*/\1/p'); do
      gradex "$command" --help | awk -v command="$command" '/^  -[-a-z]/ {
        takes = /^  [^ ]+ [^ ]/ ? "VALUE" : "SWITCH"
        for (i = split($1, names, ","); i > 0; --i) print command, names[i], takes }'
    done
    gradex completion bash | sed -nE "s/.*'([a-z]+ --[-a-z_]+)'\) offers='([^']+)'.*/\1 \2/p" |
      awk '{ for (i = 3; i <= NF; ++i) print $1, $2, $i }'
  } | sort -u
}

# Usage: run_commands FOLDER < LINES. Runs lines of a `commands` file, each into FOLDER/NAME.jsonl.
run_commands() {
  local name ranks arguments launcher words
  while read -r name ranks arguments; do
    launcher=()
    [[ $ranks == 0 ]] || launcher=("$root/scripts/launch" -n "${ranks%/*}")
    [[ $ranks != */* ]] ||
      launcher+=(env "LD_LIBRARY_PATH=$build/tests" LD_PRELOAD=libfaults.so "GRADEX_FAULT=nodes ${ranks#*/}")
    eval "words=($arguments)"
    # `accept` is given limits that it must miss, so that the file has `miss` records.
    "${launcher[@]}" gradex "${words[0]}" --format json "${words[@]:1}" </dev/null >"$1/${name#-}.jsonl" ||
      [[ $name == accept && $? == 1 ]] || { echo "This failed: gradex $arguments" && return 1; }
  done
  rm -rf data
}
