#!/usr/bin/env bash
# Training steps of each of $GRADEX_MODELS. Arguments go to `gradex step`.
#   GRADEX_MODELS="gpt2-xl config.json" sbatch --nodes=16 slurm/steps.sbatch -d bf16
#SBATCH --job-name=gradex-steps
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --signal=B:USR1@60

# Slurm runs a copy of this script, and remembers where it came from.
here=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.sbatch.*|\1|p')
[[ $here == /* ]] || here=$SLURM_SUBMIT_DIR/$here
# shellcheck source=slurm/common.sh
source "${GRADEX_SCRIPTS:-$here}/common.sh" || { echo "Name its folder in GRADEX_SCRIPTS." >&2 && exit 2; }

read -ra models <<<"${GRADEX_MODELS:-resnet50 bert-large}"
for model in "${models[@]}"; do
  measure "step-${model//[^[:alnum:]._-]/_}" step --model "$model" "$@"
done
conclude
