/* Open MPI's barrier and 64-bit sum. Usage: peer CALLS FILE. It times them as `take_part` does. */

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 21 };

int main(int argc, char **argv) {
    int rank, size, calls = atoi(argv[1]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    FILE *file = fopen(rank == 0 ? argv[2] : "/dev/null", "w");
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = MPI_Wtime();
        for (int call = 0; call < calls; call++) MPI_Barrier(MPI_COMM_WORLD);
        double middle = MPI_Wtime();
        for (int64_t call = 0, sum; call < calls; call++) {
            MPI_Allreduce(&call, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
            if (sum != call * size) MPI_Abort(MPI_COMM_WORLD, 1);
        }
        fprintf(file, "%g %g\n", middle - start, MPI_Wtime() - middle);
    }
    fclose(file);
    return MPI_Finalize();
}
