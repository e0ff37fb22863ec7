/* Process 2, or several, misbehave as the argument says. No process may get a sum that is wrong. */

#include <afapi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <stdlib.h>
#include <unistd.h>

#define IS(fault) (strcmp(argv[1], fault) == 0)

int main(int argc, char **argv) {
    const char *early = getenv("TROOP_IPROC");
    if (argc != 2 || (IS("absent") && early && atoi(early) == 2)) return 0;
    if (p_init()) return 1;
    p_wait();
    if (IS("empty")) p_enqueue(0x100);
    if (IS("masks")) p_enqueue(IPROC == 2 ? 1 : 3);
    if (IS("putters")) IPROC % 2 ? p_bcastPut32(1) : p_bcastGet32();
    if (IS("forgetful")) return 0;
    if (IS("late") && IPROC % 2) sleep(100);
    if (IPROC == 2) {
        if (IS("killed")) raise(SIGKILL);
        if (IS("quits")) return 0;
        if (IS("function")) printf("%d\n", p_any(1));
        if (IS("type")) printf("%d\n", p_reduceAdd16(1));
        if (IS("source")) p_putget32(1, 9);
        if (IS("slow")) sleep(5);
    }
    printf("%d\n", p_reduceAdd32(1));
    p_exit();
    return 0;
}
