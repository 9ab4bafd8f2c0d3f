#!/usr/bin/env bash
# Runs the same sweep on 2, 4, 8, ... and all nodes. Arguments go to `gradex run`.
#   sbatch --nodes=64 slurm/scaling.sbatch --algo ring
#SBATCH --job-name=gradex-scaling
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --signal=B:USR1@60

# Slurm runs a copy of this script, so ask it for the original folder, which holds common.sh.
here=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.sbatch.*|\1|p')
[[ $here == /* ]] || here=$SLURM_SUBMIT_DIR/$here
# shellcheck source=slurm/common.sh
source "${GRADEX_SCRIPTS:-$here}/common.sh" || { echo "Set GRADEX_SCRIPTS to the folder that holds common.sh." >&2 && exit 2; }

all=$nodes
for ((wanted = 2; wanted < 2 * all || wanted == 2; wanted *= 2)); do
  nodes=$((wanted < all ? wanted : all))
  measure "nodes-$nodes" run --algo auto,mpi -e 256M -f 8 "$@"
done
conclude
