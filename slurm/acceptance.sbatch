#!/usr/bin/env bash
# All that a decision needs: slow parts, collectives, training steps, tuning files and a verdict.
#   GRADEX_THRESHOLDS=contract.toml sbatch --nodes=16 slurm/acceptance.sbatch
#SBATCH --job-name=gradex-acceptance
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=120
#SBATCH --signal=B:USR1@60

# Slurm runs a copy of this script, and remembers where it came from.
here=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.sbatch.*|\1|p')
[[ $here == /* ]] || here=$SLURM_SUBMIT_DIR/$here
# shellcheck source=slurm/common.sh
source "${GRADEX_SCRIPTS:-$here}/common.sh" || { echo "Name its folder in GRADEX_SCRIPTS." >&2 && exit 2; }

(($# == 0)) || die "this script takes settings from GRADEX_ variables, and no arguments"
largest=${GRADEX_LARGEST:-256M}
read -ra step_flags <<<"${GRADEX_STEP_FLAGS:---model resnet50}"
criteria=(--thresholds "${GRADEX_THRESHOLDS:-$scripts/thresholds.toml}")
if [[ -n ${GRADEX_BASELINE:-} ]]; then
  criteria+=(--tolerance "${GRADEX_TOLERANCE:-10%}")
  for file in "$GRADEX_BASELINE"/*.jsonl; do criteria+=(--baseline "$file"); done
fi
# A slip in those files should not cost the afternoon.
"$gradex" accept --dry-run "${criteria[@]}"

measure probe probe
((worst != 2)) || conclude # Other nodes than the folder was begun on.
measure step step "${step_flags[@]}"
read -ra io_flags <<<"${GRADEX_IO_FLAGS:-}"
((${#io_flags[@]} == 0)) || measure io io "${io_flags[@]}"
measure alltoall run --collective alltoall --algo auto,mpi -b 1K -e "$largest" -f 4
measure allreduce run --algo all,mpi:all -e "$largest"
tune "$out"/all{reduce,toall}.jsonl || failed+=(tune)

printf '\n== verdict ==\n'
"$gradex" accept "$out"/*.jsonl "${criteria[@]}" "${failed[@]/#/--failed=}" --output "$out/verdict.json" --force
