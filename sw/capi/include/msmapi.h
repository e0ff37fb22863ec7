/* MSM: channels that a writer publishes in frames, of which a reader always sees one whole and the
 * latest. Either may start first, stop, or crash.
 *
 *     cc robot.c $(pkg-config --cflags --libs troop) -o robot
 *
 * A call gives -1 if the connection's id, its kind or the channel's number is wrong. Touch channels
 * only within a frame. Many threads may read in one frame; any other call takes its turn. */

#ifndef TROOP_MSMAPI_H
#define TROOP_MSMAPI_H

#ifdef __cplusplus
extern "C" {
#endif

#define MSM_VALID 1     /* Of a channel: it holds the present writer's data. */
#define MSM_CONNECTED 1 /* Of a connection: the partner is there, with the same sizes. */
#define MSM_NEW 2       /* Of a channel, or of any of a reader's: it has changed in this frame. */
#define MSM_MISMATCH 4  /* Of a connection: the partner is there, with other sizes. */

enum {
    MSM_OK = 0,
    MSM_ERR_UNIT = 1,
    MSM_ERR_ID = 2,
    MSM_ERR_PORT = 3,
    MSM_ERR_PORT_IN_USE = 4,
    MSM_ERR_COUNT = 5,
    MSM_ERR_SIZE = 6,
    MSM_ERR_TOO_LARGE = 7,
    MSM_ERR_OTHER_COUNT = 8,
    MSM_ERR_OTHER_SIZE = 9,
    MSM_ERR_ROUTES = 10,
    MSM_ERR_NO_ROUTE = 11,
    MSM_ERR_SETTING = 12,
    MSM_ERR_LINK = 13
};

/* Prints s and what the error means, as perror does; for this thread's last error, in detail. */
void msm_err(const char *s, int error);

/* These give a connection's id; or -1, with the error in *err unless that is null. Ports are 0 to
 * 7, ids 0 to 255, and a channel's size is in bytes and divisible by four. */
int msm_connect_write(int local_unit, int local_port, int reader_id, int reader_port,
                      int number_of_channels, int size_of_each_channel, int *err);
int msm_connect_read(int local_unit, int local_port, int writer_id, int writer_port,
                     int number_of_channels, int size_of_each_channel, int *err);
int msm_disconnect(int cid);

/* A writer's begin waits until the receiving interface has the last frame, and its end publishes
 * this one. A reader's begin brings the channels up to the latest frame. */
int msm_begin_frame(int cid);
int msm_end_frame(int cid);
int msm_begin_write(int cid); /* Other names for the same two. */
int msm_end_write(int cid);

int msm_channel_write(int cid, int channel_number, const void *buffer);
int msm_channel_read(int cid, int channel_number, void *buffer); /* Copies only if MSM_NEW. */

/* The channels in order, at an address that lasts as long as the connection; or null. */
void *msm_buffer_address(int cid);
int msm_mark_write(int cid, int channel_number);
int msm_check_read(int cid, int channel_number); /* MSM_VALID and MSM_NEW. */

int msm_status(int cid);   /* MSM_CONNECTED, MSM_NEW and MSM_MISMATCH. */
int msm_mismatch(int cid); /* MSM_ERR_OTHER_COUNT, MSM_ERR_OTHER_SIZE or MSM_OK. */

#ifdef __cplusplus
}
#endif

#endif
