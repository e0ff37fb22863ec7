/* Calls every function of afapi.h, for five processes. */

#include <afapi.h>
#include <assert.h>
#include <stdio.h>

#define FOLD(Op, S, ...)                                                          \
    {                                                                             \
        int scans[] = {__VA_ARGS__};                                              \
        assert(p_scan##Op##S(mine) == scans[IPROC] && p_reduce##Op##S(mine) == scans[4]); \
    }

#define TYPE(S, T)                                                         \
    {                                                                      \
        T all[5];                                                          \
        p_gather##S(all, mine);                                            \
        for (int at = 0; at < 5; at++) assert(all[at] == values[at]);      \
        assert((IPROC == 3 ? p_bcastPut##S(mine) : p_bcastGet##S()) == 1); \
        assert(p_putget##S(mine, 4 - IPROC) == values[4 - IPROC]);         \
        assert(p_rank##S(mine) == ranks[IPROC]);                           \
        assert(p_match##S(mine) == (mine == 3 ? 0x11 : 1u << IPROC));      \
        FOLD(Add, S, 3, 5, 11, 12, 15)                                     \
        FOLD(Mul, S, 3, 6, 36, 36, 108)                                    \
        FOLD(Min, S, 3, 2, 2, 1, 1)                                        \
        FOLD(Max, S, 3, 3, 6, 6, 6)                                        \
    }

#define INTEGER(S, T) TYPE(S, T) FOLD(And, S, 3, 2, 2, 0, 0) FOLD(Or, S, 3, 3, 7, 7, 7)

int main(void) {
    assert(p_init() == 0 && NPROC == 5);
    int values[] = {3, 2, 6, 1, 3}, ranks[] = {2, 1, 4, 0, 3}, mine = values[IPROC];
    INTEGER(8, int8_t) INTEGER(16, int16_t) INTEGER(32, int32_t) INTEGER(64, int64_t)
    INTEGER(8u, uint8_t) INTEGER(16u, uint16_t) INTEGER(32u, uint32_t) INTEGER(64u, uint64_t)
    TYPE(32f, float) TYPE(64f, double)
    assert(p_reduceMin8(-IPROC) == -4 && p_reduceAdd8u(100) == 244);

    assert(p_waitvec(mine & 2) == 0x17 && p_any(mine & 4) == 1 && !p_all(mine & 2) && p_count(mine & 1) == 3);
    assert(p_vote(IPROC == 2 ? -1 : 1) == (IPROC == 1 ? 0x1b : 0));
    if (IPROC == 4) p_signal(77);
    p_wait();
    assert(p_signalled() == 77 && p_signalled() == 0);
    p_enqueue(0x0a);
    assert(p_population() == 2 && p_selectFirst() == 1 && p_enumerate() == (IPROC % 2 ? IPROC / 2 : -1));
    assert(p_reduceAdd32(mine) == 3);

    p_exit();
    if (IPROC == CPROC) puts("all is well");
    return 0;
}
