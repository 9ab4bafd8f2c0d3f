#!/usr/bin/env bash
# Sourced by the job scripts. docs/cluster.md lists the GRADEX_ settings.

# A site's file may load modules, which often fail under `set -u`, so it is sourced first.
# shellcheck source=/dev/null
[[ -z ${GRADEX_SITE:-} ]] || source "$GRADEX_SITE" || exit 2
set -euo pipefail

die() {
  echo "gradex: error: $1" >&2
  exit 2
}

scripts=$(dirname "${BASH_SOURCE[0]}")
gradex=$(PATH=$PATH:$scripts/../../../bin:$scripts/../build/release/bin command -v "${GRADEX:-gradex}") ||
  die "cannot find ${GRADEX:-gradex}; put it on PATH, or name it in GRADEX"
out=${GRADEX_OUT:-$SLURM_JOB_NAME-$SLURM_JOB_ID}
mkdir -p "$out"
nodes=$SLURM_JOB_NUM_NODES
ranks_per_node=${SLURM_NTASKS_PER_NODE:-$((${SLURM_NTASKS:-$nodes} / nodes))}
read -ra launcher_flags <<<"${GRADEX_LAUNCHER_FLAGS:-}"

# Slurm signals only this shell before the time limit. Forward the signal and start nothing more.
launched='' stopping=''
trap 'stopping=yes; [[ -z $launched ]] || kill -USR1 "$launched" 2>/dev/null || true' USR1 TERM

[[ " $* " != *" --output"* ]] || die "the scripts name their own files; set GRADEX_OUT to choose the folder"

# measure NAME COMMAND [FLAG...] runs gradex on $nodes nodes, and continues $out/NAME.jsonl.
# A failure is recorded but does not stop the job, because the other parts are still useful.
failed=() worst=0
measure() {
  local launcher ranks=$((nodes * ranks_per_node)) status=0
  case ${GRADEX_LAUNCHER:-srun} in
    *srun) launcher=(--mpi="${GRADEX_MPI:-pmix}" --nodes="$nodes" --ntasks="$ranks"
      --nodelist="$(scontrol show hostnames | sed -n "1,${nodes}p" | paste -sd ,)") ;;
    *mpirun* | *mpiexec*) launcher=(-n "$ranks") ;;
    *) die "GRADEX_LAUNCHER is '$GRADEX_LAUNCHER'; use srun, mpirun or mpiexec" ;;
  esac
  if [[ -z $stopping ]]; then
    printf '\n== %s ==\n' "$1"
    "${GRADEX_LAUNCHER:-srun}" "${launcher[@]}" "${launcher_flags[@]}" \
      "$gradex" "${@:2}" --output "$out/$1.jsonl" --resume &
    launched=$!
    # A signal interrupts `wait` before the launcher has exited.
    while kill -0 "$launched" 2>/dev/null; do wait "$launched" || true; done
    wait "$launched" || status=$?
    launched=''
  fi
  if [[ -n $stopping ]]; then
    echo "Stopped early. To continue, submit the same script with GRADEX_OUT=$out and --nodelist=$SLURM_JOB_NODELIST" >&2
    exit 1
  fi
  ((status == 0)) || failed+=("$1")
  worst=$((status > worst ? status : worst))
}

# Ends the job with the highest exit status of its parts.
conclude() {
  ((${#failed[@]} == 0)) || echo "gradex: error: these parts failed: ${failed[*]}" >&2
  exit "$worst"
}

# tune FILE... writes the selection table, and Open MPI's rules if its algorithms were timed.
tune() {
  local files=(--table "$out/tuning.csv" --force)
  if grep -qE '"algorithm":"mpi:[^}]*"status":"ok"' "$@"; then files+=(--rules "$out/openmpi.rules"); fi
  printf '\n== tuning ==\n'
  "$gradex" tune "$@" "${files[@]}"
}
