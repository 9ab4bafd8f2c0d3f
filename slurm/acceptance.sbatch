#!/usr/bin/env bash
# Runs the full acceptance test: probe, training steps, collectives, tuning files and a verdict.
#   GRADEX_THRESHOLDS=contract.toml sbatch --nodes=16 slurm/acceptance.sbatch
#SBATCH --job-name=gradex-acceptance
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=120
#SBATCH --signal=B:USR1@60

# Slurm runs a copy of this script, so ask it for the original folder, which holds common.sh.
here=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.sbatch.*|\1|p')
[[ $here == /* ]] || here=$SLURM_SUBMIT_DIR/$here
# shellcheck source=slurm/common.sh
source "${GRADEX_SCRIPTS:-$here}/common.sh" || { echo "Set GRADEX_SCRIPTS to the folder that holds common.sh." >&2 && exit 2; }

(($# == 0)) || die "this script takes settings from GRADEX_ variables, and no arguments"
largest=${GRADEX_LARGEST:-256M}
read -ra step_flags <<<"${GRADEX_STEP_FLAGS:---model resnet50}"
criteria=(--thresholds "${GRADEX_THRESHOLDS:-$scripts/thresholds.toml}")
if [[ -n ${GRADEX_BASELINE:-} ]]; then
  criteria+=(--tolerance "${GRADEX_TOLERANCE:-10%}")
  for file in "$GRADEX_BASELINE"/*.jsonl; do criteria+=(--baseline "$file"); done
fi
# Check the thresholds and the baseline before hours of measuring.
"$gradex" accept --dry-run "${criteria[@]}"

measure probe probe
((worst != 2)) || conclude # Status 2 is bad input, such as resuming on different nodes.
measure step step "${step_flags[@]}"
read -ra io_flags <<<"${GRADEX_IO_FLAGS:-}"
((${#io_flags[@]} == 0)) || measure io io "${io_flags[@]}"
measure alltoall run --collective alltoall --algo auto,mpi -b 1K -e "$largest" -f 4
measure allreduce run --algo all,mpi:all -e "$largest"
tune "$out"/all{reduce,toall}.jsonl || failed+=(tune)

printf '\n== verdict ==\n'
"$gradex" accept "$out"/*.jsonl "${criteria[@]}" "${failed[@]/#/--failed=}" --output "$out/verdict.json" --force
