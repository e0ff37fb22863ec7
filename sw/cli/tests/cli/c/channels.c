/* MSM's conformance suite, for two processes that keep in step through AFAPI. Process 0 writes.
 * The argument is the id of its interface, or -1 on stations. */

#include <afapi.h>
#include <assert.h>
#include <msmapi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "paper.h"

#define WRITES (IPROC == 0)
#define FRESH (MSM_VALID | MSM_NEW)
#define EVENTUALLY(condition) for (int tries = 0; !(condition); usleep(1000)) assert(++tries < 300000)

static int unit, partner;

static int join(int port, int channels, int bytes) {
    int error = -1, cid = (WRITES ? msm_connect_write : msm_connect_read)(unit, port, partner, port, channels, bytes, &error);
    if (cid < 0) msm_err("join", error);
    assert(cid >= 0 && error == MSM_OK);
    return cid;
}

static void part(int cid) {
    p_wait();
    assert(msm_disconnect(cid) == 0 && msm_status(cid) == -1 && !msm_buffer_address(cid));
    p_wait();
}

static void publish(int cid, int channel, int value) {
    assert(!msm_begin_frame(cid) && !msm_channel_write(cid, channel, &value) && !msm_end_frame(cid));
}

/* Begins frames until the channel has the value. It must then be new. */
static void await(int cid, int channel, int value) {
    EVENTUALLY((msm_begin_frame(cid), ((int *)msm_buffer_address(cid))[channel] == value));
    assert(msm_check_read(cid, channel) == FRESH && msm_status(cid) & MSM_NEW);
}

static void the_papers_programs(void) {
    void (*programs[][2])(int) = {{copying_writer, copying_reader}, {zero_copy_writer, zero_copy_reader}};
    for (int pair = 0; pair < 2; pair++) {
        int cid = join(pair, OBJECTS, sizeof(Transform));
        programs[pair][IPROC](cid);
        part(cid);
    }
}

static void a_late_reader_gets_the_latest_from_an_idle_writer(void) {
    int cid = WRITES ? join(2, 3, 4) : -1;
    for (int value = 1; WRITES && value <= 1000; value++) publish(cid, value % 2, value);
    assert(!WRITES || msm_status(cid) == 0);
    for (int visit = 0; visit < 2; visit++) {
        p_wait();
        if (WRITES) continue;
        await(cid = join(2, 3, 4), 0, 1000);
        assert(msm_check_read(cid, 1) == FRESH && msm_check_read(cid, 2) == 0);
        if (visit == 0) msm_disconnect(cid);
    }
    part(cid);
}

static void defaults_skipped_frames_and_a_new_writer(void) {
    int cid = WRITES ? -1 : join(3, 4, 4), *own = msm_buffer_address(cid), copy = -5;
    if (!WRITES) {
        msm_begin_frame(cid);
        own[0] = own[3] = 77;
        assert(msm_status(cid) == 0 && msm_channel_read(cid, 0, &copy) == 0 && copy == -5);
    }
    p_wait();
    if (WRITES) cid = join(3, 4, 4);
    EVENTUALLY(msm_status(cid) & MSM_CONNECTED);
    if (WRITES) {
        /* More frames than the journal holds, while the reader is away. */
        publish(cid, 1, 11);
        for (int value = 0; value <= 20; value++) publish(cid, 2, value);
        msm_begin_frame(cid);
        msm_channel_write(cid, 3, &copy);
    }
    p_wait();
    if (!WRITES) {
        await(cid, 2, 20);
        assert(msm_check_read(cid, 1) == FRESH && own[1] == 11 && own[0] == 77 && own[3] == 77);
        msm_begin_frame(cid);
        assert(msm_channel_read(cid, 1, &copy) == MSM_VALID && copy == -5 && !(msm_status(cid) & MSM_NEW));
    }
    p_wait();
    if (WRITES) msm_disconnect(cid); /* In the middle of a frame, which is never seen. */
    else EVENTUALLY(!(msm_status(cid) & MSM_CONNECTED));
    p_wait();
    if (WRITES) publish(cid = join(3, 4, 4), 0, 5);
    else {
        await(cid, 0, 5);
        assert(msm_check_read(cid, 1) == 0 && msm_check_read(cid, 3) == 0 && own[3] == 77 && own == msm_buffer_address(cid));
    }
    part(cid);
}

static void mismatches(void) {
    for (int sizes = 0; sizes < 2; sizes++) {
        int cid = join(4, sizes ? 2 : 2 + IPROC, sizes ? 4 + 4 * IPROC : 4);
        if (WRITES) publish(cid, 0, 1);
        EVENTUALLY(msm_status(cid) == MSM_MISMATCH);
        assert(msm_mismatch(cid) == (sizes ? MSM_ERR_OTHER_SIZE : MSM_ERR_OTHER_COUNT));
        assert(WRITES || (!msm_begin_frame(cid) && msm_check_read(cid, 0) == 0));
        part(cid);
    }
}

static void misuse(void) {
    int cid = join(5, 2, 4), word = 0, error;
    int cases[][6] = {
        {unit, 5, partner, 5, 2, 4}, {unit, 8, partner, 5, 2, 4},  {unit, 6, 256, 5, 2, 4}, {-1, 6, partner, 5, 2, 4},
        {unit, 6, partner, 5, 0, 4}, {unit, 6, partner, 5, 2, 6}, {unit, 6, partner, 5, 1 << 30, 1 << 30},
    };
    int errors[] = {MSM_ERR_PORT_IN_USE, MSM_ERR_PORT, MSM_ERR_ID, MSM_ERR_UNIT, MSM_ERR_COUNT, MSM_ERR_SIZE, MSM_ERR_TOO_LARGE};
    for (int at = 0; at < 7; at++) {
        int *given = cases[at];
        assert(msm_connect_read(given[0], given[1], given[2], given[3], given[4], given[5], &error) == -1 && error == errors[at]);
    }
    assert(msm_mark_write(cid, 2) == -1 && msm_check_read(cid, -1) == -1 && msm_begin_frame(99) == -1 && msm_end_frame(-1) == -1);
    assert((WRITES ? msm_channel_read(cid, 0, &word) : msm_channel_write(cid, 0, &word)) == -1);
    part(cid);
}

/* The caller's side of a copy may lie in the connection's buffer, and overlap the channel. */
static void copies_within_the_buffer(void) {
    int cid = join(5, 2, 16), *own = msm_buffer_address(cid);
    if (WRITES) {
        msm_begin_frame(cid);
        for (int at = 0; at < 8; at++) own[at] = 1 + at;
        assert(!msm_channel_write(cid, 0, own) && !msm_channel_write(cid, 1, own + 2));
        msm_end_frame(cid);
    } else {
        await(cid, 0, 1);
        assert(!memcmp(own, (int[]){1, 2, 3, 4, 3, 4, 5, 6}, 32) && msm_channel_read(cid, 0, own + 1) == FRESH);
        assert(!memcmp(own, (int[]){1, 1, 2, 3, 4, 4, 5, 6}, 32));
    }
    part(cid);
}

enum { LARGE = 700, THREADS = 4 };

static void *inspect(void *cid) {
    int words[LARGE];
    for (int channel = 0; channel < 3; channel++) {
        assert(msm_channel_read(*(int *)cid, channel, words) == FRESH);
        for (int at = 0; at < LARGE; at++) assert(words[at] == 1 + channel * LARGE + at);
    }
    return NULL;
}

static void many_threads_read_channels_larger_than_a_message(void) {
    int cid = join(6, 3, 4 * LARGE), *words = msm_buffer_address(cid);
    pthread_t threads[THREADS];
    if (WRITES) {
        msm_begin_frame(cid);
        for (int at = 0; at < 3 * LARGE; at++) words[at] = 1 + at, msm_mark_write(cid, at / LARGE);
        msm_end_frame(cid);
    } else {
        await(cid, 0, 1);
        for (int at = 0; at < THREADS; at++) pthread_create(&threads[at], NULL, inspect, &cid);
        for (int at = 0; at < THREADS; at++) pthread_join(threads[at], NULL);
    }
    part(cid);
}

/* The parent takes a turn, then a child, which disconnects, and then the parent again. */
static void a_fork(void) {
    int cid = join(7, 3, 4), status;
    for (int turn = 0; turn < 3; turn++) {
        pid_t child = turn == 1 ? fork() : -1;
        if (child <= 0) (WRITES ? publish : await)(cid, turn, 1 + turn);
        if (child == 0) _exit(msm_disconnect(cid));
        assert(child < 0 || (waitpid(child, &status, 0) == child && status == 0));
        p_wait();
    }
    assert(WRITES || (msm_check_read(cid, 0) == MSM_VALID && msm_check_read(cid, 1) == MSM_VALID));
    part(cid);
}

int main(int argc, char **argv) {
    assert(argc == 2 && p_init() == 0 && NPROC == 2);
    int first = atoi(argv[1]);
    unit = first < 0 ? 0 : first + IPROC;
    partner = (first < 0 ? 0 : first) + !IPROC;

    the_papers_programs();
    a_late_reader_gets_the_latest_from_an_idle_writer();
    defaults_skipped_frames_and_a_new_writer();
    mismatches();
    misuse();
    copies_within_the_buffer();
    many_threads_read_channels_larger_than_a_message();
    a_fork();

    if (WRITES) puts("all is well");
    p_exit();
    return 0;
}
