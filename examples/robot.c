/* A robot's control loop and its display, each at its own pace, with 100 transforms of 48 bytes.
 *
 *     ./robot control & ./robot display      in either order; either may be killed and started again
 *     troop launch -n 2 -- ./robot           on two stations
 *
 * The gripper carries a box round a circle. The display never sees the two apart, and says on a
 * second connection when it has seen enough. */

#include <msmapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    float rotation[3][3], place[3];
} Transform;

enum { OBJECTS = 100, GRIPPER = 1, BOX = 34, PICTURES = 20 };

static void control(int cid, int back) {
    Transform *world = msm_buffer_address(cid);
    float x = 1, y = 0;
    for (int enough = 0; !enough; usleep(1000)) {
        msm_begin_frame(back);
        msm_channel_read(back, 0, &enough);
        msm_end_frame(back);

        x -= 0.003f * y;
        y += 0.003f * x;
        msm_begin_frame(cid);
        world[GRIPPER] = world[BOX] = (Transform){{{x, -y, 0}, {y, x, 0}, {0, 0, 1}}, {x, y, 0}};
        msm_mark_write(cid, GRIPPER);
        msm_mark_write(cid, BOX);
        msm_end_frame(cid);
    }
}

static void display(int cid, int back) {
    const Transform *world = msm_buffer_address(cid);
    for (int pictures = 0; pictures < PICTURES; usleep(100000)) {
        msm_begin_frame(cid);
        if (msm_check_read(cid, BOX) & MSM_NEW) {
            const float *gripper = world[GRIPPER].place, *box = world[BOX].place;
            printf("%*s  at %+.3f %+.3f, %s\n", (int)(25 + 20 * box[1]), "[]", box[0], box[1],
                   gripper[0] == box[0] && gripper[1] == box[1] ? "held" : "dropped");
            pictures++;
        }
        msm_end_frame(cid);
    }
    msm_begin_frame(back);
    msm_channel_write(back, 0, &(int){1});
    msm_end_frame(back);
}

int main(int argc, char **argv) {
    const char *process = getenv("TROOP_IPROC"), *on = getenv("TROOP_ON");
    int shows = argc > 1 ? !strcmp(argv[1], "display") : process && atoi(process), error;
    /* The control loop has the id 0, and the display 1. A station is its process's unit 0. */
    int unit = on && strncmp(on, "shm", 3) && strcmp(on, "mpi") ? 0 : shows;
    int cid = shows ? msm_connect_read(unit, 1, 0, 0, OBJECTS, sizeof(Transform), &error)
                    : msm_connect_write(unit, 0, 1, 1, OBJECTS, sizeof(Transform), &error);
    int back = cid < 0 ? -1 : (shows ? msm_connect_write : msm_connect_read)(unit, 2, !shows, 2, 1, 4, &error);
    if (back < 0) {
        msm_err("robot", error);
        return 1;
    }
    (shows ? display : control)(cid, back);
    return msm_disconnect(back) | msm_disconnect(cid);
}
