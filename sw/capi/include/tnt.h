/* TNT: a taskbag inside the application. A server holds tasks, which are bytes; clients pull them over TCP.
 * The tasks of a client that dies or goes silent go to others, and each result is delivered once.
 *
 *     cc neighbours.c $(pkg-config --cflags --libs troop) -o neighbours
 *
 * Most programs need only the template at the end of this file. A call that fails gives -1 or null, and
 * tnt_error() says why. What a call points to lasts until the next call on the same server or client, each
 * of which is for one thread at a time. */

#ifndef TROOP_TNT_H
#define TROOP_TNT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tnt_server tnt_server;
typedef struct tnt_client tnt_client;

/* A task, or its result. If it has failed, the data is the text of the error. A zero byte follows the data,
 * which is aligned for any number. */
typedef struct {
    int64_t id;
    const void *data;
    size_t size;
    int failed;
} tnt_task;

const char *tnt_error(void); /* This thread's last. */

/* ---- The server ---- */

/* The options are words such as "--workers", "4", "--journal", "job.tnt", up to a null; or null for none.
 * Those in the variable TNT_OPTIONS come first, and docs/guides/tnt.md lists them. Each client gets common once. */
tnt_server *tnt_server_open(const char *const *options, const void *common, size_t size);
const char *tnt_server_ticket(tnt_server *server);
/* Starts the clients, as this command up to its null; or if that is null, as this very program. */
int tnt_server_hire(tnt_server *server, const char *const *command);
void tnt_server_close(tnt_server *server);

enum { TNT_UNKNOWN, TNT_WAITING, TNT_RUNNING, TNT_DONE };
int64_t tnt_task_add(tnt_server *server, const void *data, size_t size); /* Gives its id, from 0. */
int tnt_task_remove(tnt_server *server, int64_t id);                     /* Only while it waits. */
int tnt_task_find(tnt_server *server, int64_t id);
/* Waits for a result, and gives 1; or 0 when no more will come. */
int tnt_result_next(tnt_server *server, tnt_task *result);

/* The registry, to which clients add themselves. */
int tnt_registry_count(tnt_server *server);
int tnt_registry_verify(tnt_server *server, const char *name); /* 1 or 0. */
int tnt_registry_remove(tnt_server *server, const char *name);

/* The answer to a line of the console: status, clients, quit, help, or a command that has been added. With
 * the option --console, an action is called from the console's thread. It gives its answer, or null. */
const char *tnt_command(tnt_server *server, const char *line);
int tnt_command_add(tnt_server *server, const char *name, const char *help,
                    const char *(*action)(const char *rest, void *context), void *context);

/* ---- The client ---- */

int tnt_is_client(void); /* Whether a server has started this process. */
/* Joins that server, and registers. The process ends if that server does. */
tnt_client *tnt_join(void);
/* The same in two steps, with any server. A null name is one of the client's own. */
tnt_client *tnt_connect(const char *ticket);
int tnt_register(tnt_client *client, const char *name);
int tnt_verify(tnt_client *client); /* 1 or 0. */
void tnt_close(tnt_client *client);

const void *tnt_common(tnt_client *client, size_t *size); /* It lasts as long as the client. */
int tnt_bag(tnt_client *client, unsigned tasks);          /* To ask for at once; with 0 the server chooses. */
/* Gives 1 and a task, which takes one of the next two calls; or 0 when the job is over. */
int tnt_task_next(tnt_client *client, tnt_task *task);
int tnt_task_return(tnt_client *client, const void *data, size_t size);
int tnt_task_fail(tnt_client *client, const char *why);

/* Makes the client a sub-server until the job is over, and closes it. The rest is as for a server. */
int tnt_relay(tnt_client *client, const char *const *options, const char *const *command);

/* ---- The paper's test problem ---- */

/* The m nearest of each of n points in d dimensions, by Euclid's distance: nearest first, numbered from 0, and
 * never the point itself. Each point's numbers lie together. Its clients are `troop tnt work`. */
int tnt_nearest(const double *points, size_t n, size_t d, size_t m, int64_t *indices, double *distances,
                const char *const *options);
/* The kernel alone, for one point and any distance. */
int tnt_neighbours(size_t point, size_t n, size_t m, double (*distance)(size_t a, size_t b, void *context),
                   void *context, int64_t *indices, double *distances);
/* tnt_nearest for IDL's CALL_EXTERNAL, as tnt_nearest.pro calls it. The arguments point to n, d, m and the
 * workers (or -1) as 64-bit integers, and then to the three arrays. It prints its error. */
int tnt_nearest_idl(int argc, void *argv[]);

#ifdef __cplusplus
}
#endif

/* ---- The template ----
 *
 * Define TNT_TEMPLATE before including this file, and write these seven functions. The program is then its own
 * server and clients, and is run as
 *
 *     PROGRAM [ITS OWN ARGUMENTS] [-- TNT'S OPTIONS]
 *
 * A function that gives an int gives 0 if all is well. */
#ifdef TNT_TEMPLATE

#include <stdio.h>
#include <string.h>

void InitCmdLineVars(void);                       /* Both: the defaults. */
int ParseCmdLine(int argc, char **argv);          /* Both: the program's own arguments. */
const void *ApplicationServerInit(size_t *size);  /* Server: gives the common data. */
int FillTaskbag(tnt_server *server);              /* Server: calls tnt_task_add. */
int PrintTaskbagResults(tnt_server *server);      /* Server: calls tnt_result_next. */
int ApplicationClientInit(const void *common, size_t size);
void ProcessTask(tnt_client *client, const tnt_task *task); /* Calls tnt_task_return or tnt_task_fail. */

static int tnt_template_server(const char *const *options) {
    size_t size = 0;
    const void *common = ApplicationServerInit(&size);
    tnt_server *server = tnt_server_open(options, common, size);
    int failed = !server || FillTaskbag(server) || tnt_server_hire(server, NULL) || PrintTaskbagResults(server);
    tnt_server_close(server);
    return failed;
}

static int tnt_template_client(void) {
    size_t size = 0;
    tnt_task task;
    tnt_client *client = tnt_join();
    const void *common = client ? tnt_common(client, &size) : NULL;
    int more = client && !ApplicationClientInit(common, size) ? 1 : -1;
    while (more > 0 && (more = tnt_task_next(client, &task)) > 0) ProcessTask(client, &task);
    tnt_close(client);
    return more < 0;
}

int main(int argc, char **argv) {
    int own = 1, failed;
    while (own < argc && strcmp(argv[own], "--")) own++;
    InitCmdLineVars();
    if (ParseCmdLine(own, argv)) return 2;
    failed = tnt_is_client() ? tnt_template_client()
                             : tnt_template_server(own < argc ? (const char *const *)argv + own + 1 : NULL);
    if (failed && *tnt_error()) fprintf(stderr, "%s: %s\n", argv[0], tnt_error());
    return failed;
}

#endif
#endif
