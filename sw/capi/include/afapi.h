/* AFAPI: barriers and aggregate functions among up to 64 processes.
 *
 *     cc pi.c $(pkg-config --cflags --libs troop) -o pi && troop launch -n 5 -- ./pi
 *
 * Every process makes the same calls in the same order, and gets each call's result. A call that
 * fails says why on standard error, and ends the process with status 1. A mask has bit i for
 * process i. */

#ifndef TROOP_AFAPI_H
#define TROOP_AFAPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

int p_init(void);  /* Joins the group, once all have come; 0 on success. */
void p_exit(void); /* Leaves it, once all do, and returns. */

int p_iproc(void);
int p_nproc(void);
#define IPROC (p_iproc()) /* This process's number, from 0. */
#define NPROC (p_nproc()) /* How many there are. */
#define CPROC 0           /* The one with the console. */

void p_wait(void);            /* A barrier. */
uint64_t p_waitvec(int flag); /* The mask of the true flags. */
int p_any(int flag);          /* 1 if any is true. */
int p_all(int flag);          /* 1 if all are. */
int p_count(int flag);        /* How many are. */
uint64_t p_vote(int process); /* The mask of those who voted for me; -1 abstains. */

/* Sets whose values count. All give the same mask, and all still make every call. Broadcasts,
 * p_putget and p_gather take no notice of it. The three after it involve no other process. */
void p_enqueue(uint64_t mask);
int p_population(void);  /* How many count. */
int p_enumerate(void);   /* My place among them, or -1. */
int p_selectFirst(void); /* The lowest of them. */

void p_signal(int n);  /* Raises n > 0 alone. It travels with the next call. */
int p_signalled(void); /* What has arrived, once; otherwise 0. */

/* For each type, with its suffix: p_reduceAdd64f, p_gather8u and so on. Integers wrap, and reals
 * combine in process order. A NaN wins Min and Max, and ranks last. */

#define AFAPI_OP_(Op, S, T)                                                               \
    T p_reduce##Op##S(T value); /* Of all the values. */                                  \
    T p_scan##Op##S(T value);   /* Of those up to and including mine. */

#define AFAPI_TYPE_(S, T)                                                                 \
    T p_bcastPut##S(T value);            /* Exactly one process puts, */                  \
    T p_bcastGet##S(void);               /* and all the others get. */                    \
    T p_putget##S(T value, int source);  /* The source's value. */                        \
    void p_gather##S(T *array, T value); /* Fills NPROC elements. */                      \
    int p_rank##S(T value);              /* From 0, ties by process; -1 if not counted. */ \
    uint64_t p_match##S(T value);        /* The mask of the values that equal mine. */    \
    AFAPI_OP_(Add, S, T) AFAPI_OP_(Mul, S, T) AFAPI_OP_(Min, S, T) AFAPI_OP_(Max, S, T)

#define AFAPI_INTEGER_(S, T) AFAPI_TYPE_(S, T) AFAPI_OP_(And, S, T) AFAPI_OP_(Or, S, T)

AFAPI_INTEGER_(8, int8_t)
AFAPI_INTEGER_(8u, uint8_t)
AFAPI_INTEGER_(16, int16_t)
AFAPI_INTEGER_(16u, uint16_t)
AFAPI_INTEGER_(32, int32_t)
AFAPI_INTEGER_(32u, uint32_t)
AFAPI_INTEGER_(64, int64_t)
AFAPI_INTEGER_(64u, uint64_t)
AFAPI_TYPE_(32f, float)
AFAPI_TYPE_(64f, double)

#undef AFAPI_OP_
#undef AFAPI_TYPE_
#undef AFAPI_INTEGER_

#ifdef __cplusplus
}
#endif

#endif
