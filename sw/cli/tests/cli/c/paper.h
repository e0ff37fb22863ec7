/* The paper's four programs: a writer and a reader that copy, and the same two with no copy.
 * Each frame moves objects 0, 1 and 34 of 100. */

typedef struct {
    int word[12];
} Transform;

enum { OBJECTS = 100, FRAMES = 20 };

static int moves(int object) { return object == 0 || object == 1 || object == 34; }

static void update(Transform *all, int frame) {
    for (int object = 0; object < OBJECTS; object++)
        for (int at = 0; at < 12; at++) all[object].word[at] = 10000 * frame + 12 * object + at;
}

/* Checks that the objects are those of one frame, after `before`, and gives that frame. */
static int check_frame(const Transform *all, int before) {
    static Transform due[OBJECTS];
    int frame = all[0].word[0] / 10000;
    update(due, frame);
    for (int object = 0; object < OBJECTS; object++)
        assert(moves(object) ? !memcmp(&all[object], &due[object], sizeof *all) : !all[object].word[11]);
    assert(frame > before);
    return frame;
}

static void copying_writer(int cid) {
    Transform all[OBJECTS];
    for (int frame = 1; frame <= FRAMES; frame++) {
        assert(msm_begin_frame(cid) == 0);
        update(all, frame);
        for (int object = 0; object < OBJECTS; object++)
            if (moves(object)) assert(msm_channel_write(cid, object, &all[object]) == 0);
        assert(msm_end_frame(cid) == 0);
    }
}

static void copying_reader(int cid) {
    Transform all[OBJECTS] = {0};
    for (int frame = 0, news; frame < FRAMES; usleep(500)) {
        assert(msm_begin_frame(cid) == 0);
        for (int object = news = 0; object < OBJECTS; object++)
            news += !!(msm_channel_read(cid, object, &all[object]) & MSM_NEW);
        assert(msm_end_frame(cid) == 0 && (news == 0 || news == 3));
        if (news) frame = check_frame(all, frame);
    }
}

static void zero_copy_writer(int cid) {
    Transform *all = msm_buffer_address(cid);
    for (int frame = 1; frame <= FRAMES; frame++) {
        assert(msm_begin_write(cid) == 0);
        update(all, frame);
        for (int object = 0; object < OBJECTS; object++)
            if (moves(object)) assert(msm_mark_write(cid, object) == 0);
        assert(msm_end_write(cid) == 0);
    }
}

static void zero_copy_reader(int cid) {
    const Transform *all = msm_buffer_address(cid);
    for (int frame = 0; frame < FRAMES; usleep(500)) {
        assert(msm_begin_frame(cid) == 0 && msm_buffer_address(cid) == all);
        if (msm_check_read(cid, 34) & MSM_NEW) frame = check_frame(all, frame);
        assert(msm_end_frame(cid) == 0);
    }
}
