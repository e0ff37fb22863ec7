/* The plain C that the model is measured beside.
 *
 *   peer products|hopping X Y Z T REPEATS IN1 IN2 OUT     prints the seconds
 *   peer                                                  prints the GFLOP/s of all threads
 */
#include <complex.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef float complex su3[3][3];
typedef float complex spinor[4][3];

__attribute__((noinline)) static void products(int n, const su3 *restrict a, const su3 *restrict b, su3 *restrict c) {
#pragma omp parallel for
    for (int s = 0; s < n; s++)
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                c[s][i][j] = a[s][i][0] * b[s][0][j] + a[s][i][1] * b[s][1][j] + a[s][i][2] * b[s][2][j];
}

/* The column and the value of the one element in each of the upper rows of a gamma matrix. */
static const int column[4][2] = {{3, 2}, {3, 2}, {2, 3}, {2, 3}};
static const float complex element[4][2] = {{I, I}, {-1, 1}, {I, -I}, {1, 1}};

/* Adds (1 + sign gamma) times the link or its adjoint times psi, of which only two rows need the link. */
__attribute__((always_inline)) static inline void hop(spinor sum, const su3 u, const spinor psi, int mu, int sign) {
#pragma GCC unroll 2
    for (int row = 0; row < 2; row++) {
        float complex half[3], factor = sign * element[mu][row];
        for (int k = 0; k < 3; k++) half[k] = psi[row][k] + factor * psi[column[mu][row]][k];
        for (int i = 0; i < 3; i++) {
            float complex moved = 0;
            for (int k = 0; k < 3; k++) moved += (sign < 0 ? u[i][k] : conjf(u[k][i])) * half[k];
            sum[row][i] += moved;
            sum[column[mu][row]][i] += conjf(factor) * moved;
        }
    }
}

__attribute__((noinline)) static void hopping(int n, int (*near)[4][2], su3 (*restrict u)[4], const spinor *restrict psi,
                                              spinor *restrict result) {
#pragma omp parallel for
    for (int s = 0; s < n; s++) {
        spinor sum = {{0}};
#pragma GCC unroll 4
        for (int mu = 0; mu < 4; mu++) {
            hop(sum, u[s][mu], psi[near[s][mu][0]], mu, -1);
            hop(sum, u[near[s][mu][1]][mu], psi[near[s][mu][1]], mu, 1);
        }
        memcpy(result[s], sum, sizeof sum);
    }
}

static double peak(void) {
    typedef float vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
    enum { CHAINS = 12, TURNS = 20000000 };
    volatile float factor = 0.999f, sink;
    double start = omp_get_wtime();
#pragma omp parallel
    {
        vector sums[CHAINS], by = (vector){0} + factor;
        for (int k = 0; k < CHAINS; k++) sums[k] = by * (float)k;
        for (int turn = 0; turn < TURNS; turn++)
#pragma GCC unroll 12
            for (int k = 0; k < CHAINS; k++) sums[k] = sums[k] * by + by;
        for (int k = 0; k < CHAINS; k++)
            for (size_t lane = 0; lane < sizeof by / 4; lane++) sink = sums[k][lane];
    }
    (void)sink;
    return 2e-9 * omp_get_max_threads() * CHAINS * TURNS * (sizeof(vector) / 4) / (omp_get_wtime() - start);
}

static void *load(const char *path, size_t bytes) {
    void *data = malloc(bytes);
    FILE *file = fopen(path, "rb");
    if (!data || !file || fread(data, bytes, 1, file) != 1) exit(1);
    return data;
}

int main(int count, char **words) {
    if (count < 10) return printf("%f\n", peak()) < 0;
    int is_hopping = !strcmp(words[1], "hopping"), extents[4], n = 1, repeats = atoi(words[6]);
    for (int mu = 0; mu < 4; mu++) n *= extents[mu] = atoi(words[2 + mu]);
    int (*near)[4][2] = malloc(n * sizeof *near);
    for (int mu = 3, stride = 1; mu >= 0; stride *= extents[mu--])
        for (int s = 0; s < n; s++) {
            int size = extents[mu], place = s / stride % size;
            near[s][mu][0] = s + ((place + 1) % size - place) * stride;
            near[s][mu][1] = s + ((place + size - 1) % size - place) * stride;
        }
    size_t bytes = n * (is_hopping ? sizeof(spinor) : sizeof(su3));
    void *a = load(words[7], n * sizeof(su3) * (is_hopping ? 4 : 1)), *b = load(words[8], bytes), *c = load(words[8], bytes);

    double start = omp_get_wtime();
    for (int repeat = 0; repeat < repeats; repeat++) {
        if (is_hopping) hopping(n, near, a, b, c);
        else products(n, a, b, c);
    }
    printf("%f\n", omp_get_wtime() - start);
    FILE *file = fopen(words[9], "wb");
    return !file || fwrite(c, bytes, 1, file) != 1 || fclose(file);
}
