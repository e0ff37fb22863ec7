/* partners FRAMES SEED, on stations. Processes 0 and 1 read, and keep changing from one of the writers to
 * another. They stop and resume the writers at random, as a busy host would. Every word of a frame holds
 * its writer's number, its reader's and its own. */

#include <afapi.h>
#include <assert.h>
#include <msmapi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { READERS = 2, CHANNELS = 6, WORDS = 128 };

static int32_t pids[64];
static long wrong, changes, stops;
static volatile sig_atomic_t is_done[READERS];

static void hear_done(int signal) { is_done[signal == SIGUSR2] = 1; }

static int joined(int cid, const int *error) {
    if (cid < 0) msm_err("partners", *error), exit(1);
    return cid;
}

static void be_a_writer(void) {
    int cids[READERS], error;
    for (int reader = 0; reader < READERS; reader++)
        cids[reader] = joined(msm_connect_write(0, reader, reader, 0, CHANNELS, 4 * WORDS, &error), &error);
    for (uint32_t frame = 1; !is_done[0] || !is_done[1]; frame++) {
        int is_read = 0;
        for (int reader = 0; reader < READERS; reader++) {
            uint32_t *words = msm_buffer_address(cids[reader]);
            msm_begin_frame(cids[reader]);
            for (int at = 0; at < CHANNELS * WORDS; at++) words[at] = (uint32_t)(IPROC << 1 | reader) << 24 | (frame & 0xffffff);
            for (int channel = 0; channel < CHANNELS; channel++) msm_mark_write(cids[reader], channel);
            msm_end_frame(cids[reader]);
            is_read |= msm_status(cids[reader]);
        }
        if (!is_read) usleep(2000);
    }
    for (int reader = 0; reader < READERS; reader++) msm_disconnect(cids[reader]);
}

static int any_writer(void) { return READERS + rand() % (NPROC - READERS); }

static void stop(int writer) { stops += !kill(pids[writer], SIGSTOP); }

static int is_right(int cid, int writer) {
    const uint32_t *words = msm_buffer_address(cid);
    int right = words[0] >> 24 == (writer << 1 | IPROC);
    for (int at = 0; at < CHANNELS * WORDS; at++) right &= words[at] == words[0];
    for (int channel = 0; channel < CHANNELS; channel++) right &= msm_check_read(cid, channel) == (MSM_VALID | MSM_NEW);
    return right;
}

static void be_a_reader(long frames) {
    for (int error; frames > 0; changes++) {
        int writer = any_writer();
        kill(pids[writer], SIGCONT);
        int cid = joined(msm_connect_read(0, 0, writer, IPROC, CHANNELS, 4 * WORDS, &error), &error);
        for (int left = 1 + rand() % 20; left > 0 && frames > 0;) {
            if (rand() % 64 == 0) stop(any_writer());
            if (rand() % 4 == 0) kill(pids[any_writer()], SIGCONT);
            msm_begin_frame(cid);
            if (msm_status(cid) & MSM_NEW) left--, frames--, wrong += !is_right(cid, writer);
            else usleep(1000);
            msm_end_frame(cid);
        }
        usleep(rand() % 1000);
        if (rand() % 4) stop(writer);
        msm_disconnect(cid);
    }
    for (int writer = READERS; writer < NPROC; writer++) kill(pids[writer], SIGCONT), kill(pids[writer], IPROC ? SIGUSR2 : SIGUSR1);
}

int main(int argc, char **argv) {
    assert(argc == 3 && p_init() == 0 && NPROC > READERS);
    long each = atol(argv[1]) / READERS;
    srand(64 * atoi(argv[2]) + IPROC);
    signal(SIGUSR1, hear_done), signal(SIGUSR2, hear_done);
    p_gather32(pids, getpid());
    if (IPROC < READERS) be_a_reader(each);
    else be_a_writer();
    wrong = p_reduceAdd64(wrong), changes = p_reduceAdd64(changes), stops = p_reduceAdd64(stops);
    if (IPROC == 0) printf("%ld of %ld frames were wrong, in %ld connections and %ld stops\n", wrong, READERS * each, changes, stops);
    p_exit();
    return 0;
}
