/* Each function of tnt.h, with a server and a client in one process. */

#include <assert.h>
#include <string.h>
#include <tnt.h>

static const char *greet(const char *rest, void *context) { return strcmp(rest, "you") ? NULL : context; }

int main(void) {
    const char *wrong[] = {"--wrkers", "1", NULL};
    assert(!tnt_server_open(wrong, NULL, 0) && strstr(tnt_error(), "--workers"));
    assert(tnt_task_add(NULL, "", 0) == -1 && !tnt_is_client() && !tnt_join());

    tnt_server *server = tnt_server_open(NULL, "shared", 6);
    assert(tnt_task_add(server, "a", 1) == 0 && tnt_task_add(server, "b", 1) == 1 && tnt_task_add(server, NULL, 0) == 2);
    assert(tnt_task_remove(server, 1) == 0 && tnt_task_remove(server, 1) == -1 && tnt_task_find(server, 1) == TNT_UNKNOWN);
    assert(tnt_command_add(server, "greet", "says hello", greet, "hello") == 0);
    assert(!strcmp(tnt_command(server, "greet you"), "hello") && !strcmp(tnt_command(server, "greet"), ""));

    size_t size;
    tnt_task task;
    tnt_client *client = tnt_connect(tnt_server_ticket(server));
    assert(tnt_verify(client) == 0 && tnt_register(client, "ann") == 0 && tnt_register(client, "ann") == -1);
    assert(tnt_verify(client) == 1 && tnt_registry_verify(server, "ann") == 1 && tnt_registry_count(server) == 1);
    assert(tnt_registry_remove(server, "bob") == -1 && !strncmp(tnt_command(server, "clients"), "ann  ", 5));
    assert(!strcmp(tnt_common(client, &size), "shared") && size == 6 && tnt_bag(client, 2) == 0);
    assert(tnt_task_next(client, &task) == 1 && task.id == 0 && !strcmp(task.data, "a"));
    assert(tnt_task_find(server, 2) == TNT_RUNNING && tnt_task_return(client, "A", 1) == 0);
    assert(tnt_task_next(client, &task) == 1 && task.id == 2 && task.size == 0 && tnt_task_fail(client, "empty") == 0);
    tnt_close(client);

    assert(tnt_result_next(server, &task) == 1 && task.id == 0 && !task.failed && !strcmp(task.data, "A"));
    assert(tnt_result_next(server, &task) == 1 && task.id == 2 && task.failed && !strcmp(task.data, "empty"));
    assert(tnt_result_next(server, &task) == 0 && tnt_task_find(server, 0) == TNT_DONE);
    tnt_server_close(server);
    return 0;
}
