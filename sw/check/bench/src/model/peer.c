/* The kernels on links, vectorised by hand at the host's full width; and the limits of the host.
 *
 *   peer products|wilson FOLDER     takes the files u, v and w there, and writes `result` after one turn
 *   peer peak|triad BYTES           a turn is 10^9 flops, or 10^9 bytes to and from arrays of BYTES in all
 *
 * It then answers each line "THREADS TURNS" with the seconds that they take.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef float vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef int indices __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
typedef struct { vector re, im; } number;
typedef number su3[3][3], spinor[4][3];
/* Each lane has a slab of the 16 x 16 x 16 x 8 sites, across x. */
enum { LANES = sizeof(vector) / sizeof(float), SITES = 32768 / LANES };
static const int size[4] = {16 / LANES, 16, 16, 8}, stride[4] = {2048, 128, 8, 1};
#define FOR(i, n) _Pragma("GCC unroll 24") for (int i = 0; i < n; i++)
#define SMALL static inline __attribute__((always_inline))

SMALL number add_product(number sum, number a, number b) {
    return (number){sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

/* a + i^k b */
SMALL number add_turned(number a, int k, number b) {
    if (k & 1) b = (number){-b.im, b.re};
    return k & 2 ? (number){a.re - b.re, a.im - b.im} : (number){a.re + b.re, a.im + b.im};
}

SMALL number from_next_lane(number a, int sign) {
    indices from;
    FOR(lane, LANES) from[lane] = (lane + sign + LANES) % LANES;
    return (number){__builtin_shuffle(a.re, from), __builtin_shuffle(a.im, from)};
}

static void products(su3 *restrict w, su3 *restrict u, su3 *restrict v) {
#pragma omp parallel for
    for (int s = 0; s < SITES; s++) FOR(i, 3) FOR(j, 3) {
        number sum = {0};
        FOR(k, 3) sum = add_product(sum, u[s][i][k], v[s][k][j]);
        w[s][i][j] = sum;
    }
}

/* The upper rows of each gamma matrix have i^power in one column. Only those two rows need the link. */
static const int column[4][2] = {{3, 2}, {3, 2}, {2, 3}, {2, 3}}, power[4][2] = {{1, 1}, {2, 0}, {1, 3}, {0, 0}};

static void wilson(spinor *restrict result, su3 (*restrict u)[4], spinor *restrict psi) {
#pragma omp parallel for
    for (int s = 0; s < SITES; s++) {
        spinor sum = {0};
        FOR(mu, 4) FOR(is_back, 2) {
            const int sign = 1 - 2 * is_back, place = s / stride[mu] % size[mu];
            const int wraps = place == (is_back ? 0 : size[mu] - 1), crosses = wraps && mu == 0;
            const int near = s + sign * stride[mu] * (wraps ? 1 - size[mu] : 1);
            FOR(row, 2) {
                const int k = power[mu][row] + 1 + sign, lower = column[mu][row];
                number half[3];
                FOR(c, 3) half[c] = add_turned(psi[near][row][c], k, psi[near][lower][c]);
                if (crosses && !is_back) FOR(c, 3) half[c] = from_next_lane(half[c], sign);
                FOR(i, 3) {
                    number moved = {0};
                    FOR(c, 3) {
                        number link = is_back ? u[near][mu][c][i] : u[s][mu][i][c];
                        moved = add_product(moved, (number){link.re, (float)sign * link.im}, half[c]);
                    }
                    if (crosses && is_back) moved = from_next_lane(moved, sign);
                    sum[row][i] = add_turned(sum[row][i], 0, moved);
                    sum[lower][i] = add_turned(sum[lower][i], -k, moved);
                }
            }
        }
        FOR(row, 4) FOR(c, 3) {
            number own = psi[s][row][c], hops = sum[row][c];
            result[s][row][c] = (number){own.re - 0.002f * hops.re, own.im - 0.002f * hops.im};
        }
    }
}

static void peak(void) {
    enum { CHAINS = 12 };
    static volatile float factor = 0.999f;
#pragma omp parallel
    {
        vector sums[CHAINS], by = (vector){0} + factor;
        FOR(k, CHAINS) sums[k] = by * (float)k;
        for (int left = 500000000 / CHAINS / LANES / omp_get_num_threads(); left > 0; left--)
            FOR(k, CHAINS) sums[k] = sums[k] * by + by;
        FOR(k, CHAINS) __asm__ volatile("" : : "m"(sums[k]));
    }
}

static void triad(vector *all, long each) {
    for (long left = 1000000000 / 3 / sizeof(vector); left > 0; left -= each) {
#pragma omp parallel for
        for (long i = 0; i < (left < each ? left : each); i++) all[i] = all[each + i] + 0.5f * all[2 * each + i];
    }
}

static void *room(size_t bytes) { return memset(aligned_alloc(4096, (bytes + 4095) / 4096 * 4096), 0, bytes); }

/* A file has one site after another. */
static void *move(const char *name, float *field, size_t site_bytes) {
    const size_t words = SITES * site_bytes / sizeof(vector);
    FILE *file = fopen(name, field ? "wb" : "rb");
    float *slab = room(4 * words), *lanes = field ? field : room(SITES * site_bytes);
    for (int lane = 0; lane < LANES; lane++) {
        if (!file || (!field && fread(slab, 4, words, file) != words)) exit(1);
        for (size_t k = 0; k < words; k++) field ? (slab[k] = lanes[k * LANES + lane]) : (lanes[k * LANES + lane] = slab[k]);
        if (field && fwrite(slab, 4, words, file) != words) exit(1);
    }
    if (fclose(file)) exit(1);
    return lanes;
}

static void *u, *v, *w;
static long bytes;

static void turn(const char *kernel) {
    if (!strcmp(kernel, "products")) products(w, u, v);
    if (!strcmp(kernel, "wilson")) wilson(v, u, w), wilson(w, u, v);
    if (!strcmp(kernel, "peak")) peak();
    if (!strcmp(kernel, "triad")) triad(w, bytes / 3 / sizeof(vector));
}

int main(int count, char **words) {
    if (count != 3) return 2;
    const int is_wilson = !strcmp(words[1], "wilson");
    if (is_wilson || !strcmp(words[1], "products")) {
        const size_t site = is_wilson ? sizeof(spinor) : sizeof(su3);
        if (chdir(words[2])) return 1;
        u = move("u", 0, sizeof(su3) * (is_wilson ? 4 : 1)), v = move("v", 0, site), w = move("w", 0, site);
        turn(words[1]);
        move("result", w, site);
    } else {
        w = room(bytes = atol(words[2]));
    }
    for (int threads, turns; scanf("%d %d", &threads, &turns) == 2; fflush(stdout)) {
        omp_set_num_threads(threads);
        double start = omp_get_wtime();
        while (turns--) turn(words[1]);
        printf("%.9f\n", omp_get_wtime() - start);
    }
}
