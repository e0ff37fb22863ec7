/* Sorts one number a process, so that process 0 ends with the least. */

#include <afapi.h>
#include <stdio.h>

static void show(const char *title, int32_t number) {
    int32_t all[64];
    p_gather32(all, number);
    if (IPROC != CPROC) return;
    printf("%s", title);
    for (int process = 0; process < NPROC; process++) printf(" %d", all[process]);
    printf("\n");
}

int main(void) {
    if (p_init()) return 1;

    int32_t number = (IPROC * 37 + 61) % 100;
    show("before:", number);

    /* A vote for my rank tells that process where to fetch its number. */
    uint64_t voter = p_vote(p_rank32(number));
    int source = 0;
    while (voter >>= 1) source++;
    show("after: ", p_putget32(number, source));

    p_exit();
    return 0;
}
