/* Both ends of a pipe, through which a tile goes to qemu and comes back. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define kernels own_kernels
#include "source.c"
#undef kernels

typedef struct {
  Route routes[WAYS];
  usize plane_cells, column;
  u32 longest, calm, number, count, trapped, excused;
} Call;

static const u32 slots[] = {SLOTS};
static int line;

static void move(ssize_t (*by)(), const void *data, usize bytes) {
  for (ssize_t done; bytes; data += done, bytes -= done)
    if ((done = by(line, data, bytes)) <= 0) _exit(1);
}

#ifdef GUEST
static pid_t guest;

static u32 forward(u32 number, const Tile *tile, const u32 *at, u32 count, u32 trapped, u32 excused) {
  if (!guest) {
    int ends[2];
    posix_spawn_file_actions_t actions;
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], 0);
    if (posix_spawnp(&guest, "qemu-aarch64", &actions, 0, (char *[]){"qemu-aarch64", GUEST, 0}, 0)) abort();
    close(ends[1]), line = ends[0];
  }
  Call call = {{}, tile->plane_cells, tile->column, tile->longest, tile->calm, number, count, trapped, excused};
  __builtin_memcpy(call.routes, tile->routes, sizeof call.routes);
  move(write, &call, sizeof call), move(write, at, 4 * count * slots[number]);
  move(write, tile->cells, 8 * tile->plane_cells), move(read, tile->cells, 8 * tile->plane_cells);
  move(read, &count, 4);
  return count;
}

static __attribute__((destructor)) void dismiss(void) {
  if (guest) close(line), waitpid(guest, 0, 0);
}

#define EIGHT(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define ALL(each) EIGHT(each, 00) EIGHT(each, 01) EIGHT(each, 02) EIGHT(each, 03) EIGHT(each, 04) EIGHT(each, 05)
#define DEFINE(n) KERNEL(of_##n) { return forward(n, tile, at, count, trapped, excused); }
#define NAME(n) kernel_of_##n,
ALL(DEFINE)
Kernel *const kernels[] = {ALL(NAME)};
_Static_assert(sizeof kernels >= sizeof own_kernels, "a batch has more blocks than are forwarded");

#else
int main(void) {
  for (Call call;;) {
    move(read, &call, sizeof call);
    usize addresses = 4 * call.count * slots[call.number], bytes = 8 * call.plane_cells;
    u32 *at = malloc(addresses), *cells = malloc(bytes);
    move(read, at, addresses), move(read, cells, bytes);
    u32 done = own_kernels[call.number](&(Tile){cells, call.plane_cells, call.column, call.routes, call.longest, call.calm}, at, call.count, call.trapped, call.excused);
    move(write, cells, bytes), move(write, &done, 4);
    free(at), free(cells);
  }
}
#endif
