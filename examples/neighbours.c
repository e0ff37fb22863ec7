/* The nearest neighbours of stars on the sky, by their angles: TNT's template round a kernel.
 *
 *     cc neighbours.c $(pkg-config --cflags --libs troop) -lm -o neighbours
 *     ./neighbours 6000 100 -- --workers 4
 *
 * The stars lie on a spiral that covers the sphere evenly. */

#define TNT_TEMPLATE
#include <math.h>
#include <stdlib.h>
#include <tnt.h>

static long n, m;
static const double (*stars)[3];

void InitCmdLineVars(void) { n = 2000, m = 10; }

int ParseCmdLine(int argc, char **argv) {
    if (argc > 1) n = atol(argv[1]);
    if (argc > 2) m = atol(argv[2]);
    return (m < 1 || m >= n || m > 10000 || n > 10000000) && fputs("usage: neighbours [N [M]] [-- OPTIONS]\n", stderr);
}

const void *ApplicationServerInit(size_t *size) {
    double (*made)[3] = malloc(*size = n * sizeof *made);
    for (long i = 0; made && i < n; i++) {
        double z = (2 * i + 1.0) / n - 1, turn = i * 2.399963229728653;
        made[i][0] = sqrt(1 - z * z) * cos(turn), made[i][1] = sqrt(1 - z * z) * sin(turn), made[i][2] = z;
    }
    return made;
}

int FillTaskbag(tnt_server *server) {
    for (long star = 0; star < n; star++)
        if (tnt_task_add(server, &star, sizeof star) < 0) return 1;
    return 0;
}

int PrintTaskbagResults(tnt_server *server) {
    tnt_task result;
    double sum = 0;
    long count = 0;
    for (; tnt_result_next(server, &result) > 0; count++) {
        if (result.failed) return fprintf(stderr, "star %ld: %s\n", (long)result.id, (const char *)result.data);
        sum += *(const double *)result.data;
    }
    if (count == n) printf("neighbour %ld of %ld stars is %.2f degrees away on average\n", m, n, sum / n * 180 / acos(-1));
    return count != n;
}

int ApplicationClientInit(const void *common, size_t size) {
    stars = common;
    return size != n * sizeof *stars;
}

static double angle(size_t a, size_t b, void *context) {
    (void)context;
    return acos(fmin(1, stars[a][0] * stars[b][0] + stars[a][1] * stars[b][1] + stars[a][2] * stars[b][2]));
}

void ProcessTask(tnt_client *client, const tnt_task *task) {
    int64_t indices[m];
    double angles[m];
    if (tnt_neighbours(*(const long *)task->data, n, m, angle, NULL, indices, angles)) tnt_task_fail(client, tnt_error());
    else tnt_task_return(client, &angles[m - 1], sizeof(double));
}
