"""A small training loop in mpi4py. Its sums are exact, so their order cannot change a digit."""

from array import array
from zlib import crc32

from mpi4py import MPI

world = MPI.COMM_WORLD
team = world.Split(world.rank % 2)
layers = [array("f", [0] * 50_000), array("d", [0] * 300)]
for step in range(6):
    for weights in layers:
        gradient = array(weights.typecode, ((w + i * world.rank + step) % 17 for i, w in enumerate(weights)))
        world.Allreduce(gradient, weights)
    seen = array("i", [step + world.rank])
    team.Allreduce(MPI.IN_PLACE, seen)
    world.Allreduce(MPI.IN_PLACE, seen, op=MPI.MAX)
team.Free()

answers = world.gather([crc32(values) for values in [*layers, seen]])
if world.rank == 0:
    print(answers)
