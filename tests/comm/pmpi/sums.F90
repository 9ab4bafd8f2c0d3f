! The same sums as beside_fortran() in cases.cpp, through the binding that a macro names.
program sums
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer, parameter :: n = 5000
  integer :: rank, ranks, own, total, highest, e, integers(n)
  double precision :: mine, one_sum, doubles(n)
  real :: reals(n), real_sums(n)

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  own = 10 * (rank + 1)
  total = 5 * ranks * (ranks + 1)
  mine = own
  doubles = own
  reals = own
  integers = own

  call MPI_Allreduce(mine, one_sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, e)
  call MPI_Allreduce(MPI_IN_PLACE, doubles, n, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, e)
  call MPI_Allreduce(reals, real_sums, n, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, e)
  e = -1
  call MPI_Allreduce(MPI_IN_PLACE, integers, n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
  if (e /= MPI_SUCCESS) error stop 'no status'
#ifdef USE_MPI_F08
  call MPI_Allreduce(ranks, highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD)
#else
  call MPI_Allreduce(ranks, highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, e)
#endif

  if (one_sum /= total .or. any(doubles /= total) .or. any(real_sums /= total) .or. &
      any(integers /= total) .or. any(reals /= own) .or. highest /= ranks) error stop 'wrong sum'
  call MPI_Finalize(e)
end program
