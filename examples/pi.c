/* Pi as the area under 4 / (1 + x^2) from 0 to 1. Each process takes every NPROC-th strip. */

#include <afapi.h>
#include <stdio.h>

enum { STRIPS = 1000000 };

int main(void) {
    if (p_init()) return 1;

    double width = 1.0 / STRIPS, area = 0;
    for (int strip = IPROC, step = NPROC; strip < STRIPS; strip += step) {
        double x = (strip + 0.5) * width;
        area += 4 * width / (1 + x * x);
    }
    double pi = p_reduceAdd64f(area);
    if (IPROC == CPROC) printf("pi is about %.10f\n", pi);

    p_exit();
    return 0;
}
