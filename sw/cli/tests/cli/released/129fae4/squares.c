/* Each result has the number of the process that made it, so the same output has come from the journal. */
#define TNT_TEMPLATE
#include <tnt.h>
#include <unistd.h>

enum { TASKS = 3 };

void InitCmdLineVars(void) {}
int ParseCmdLine(int argc, char **argv) { return argc != 1 || !argv; }
int ApplicationClientInit(const void *common, size_t size) { return !common || !size; }

const void *ApplicationServerInit(size_t *size) {
    *size = sizeof "squares";
    return "squares";
}

int FillTaskbag(tnt_server *server) {
    for (unsigned char n = 0; n < TASKS; n++)
        if (tnt_task_add(server, &n, 1) < 0) return 1;
    return 0;
}

void ProcessTask(tnt_client *client, const tnt_task *task) {
    char text[40];
    int n = *(const unsigned char *)task->data;
    tnt_task_return(client, text, snprintf(text, sizeof text, "%d by %d", n * n, (int)getpid()));
}

int PrintTaskbagResults(tnt_server *server) {
    char texts[TASKS][40] = {{0}};
    tnt_task result;
    while (tnt_result_next(server, &result) > 0) snprintf(texts[result.id], 40, "%s", (const char *)result.data);
    for (int n = 0; n < TASKS; n++) puts(texts[n]);
    return 0;
}
