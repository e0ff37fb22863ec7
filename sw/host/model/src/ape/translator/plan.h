/* What the Z-CPU's half of a block is written with. No header of the system is read, which saves most of a
 * compiler's time. */
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef __SIZE_TYPE__ usize;

#define RARE(condition) __builtin_expect(!!(condition), 0)
#define NONE 0xffffffffu
#define WORD(address) ((address) & ((1u << LOCAL_BITS) - 1))
#define ROUTE(address) ((address) >> LOCAL_BITS)
#define WAY(address) (ROUTE(address) - FIRST_WAY)
#define IS_SOUND(address) ((ROUTE(address) == 0) | (WAY(address) < WAYS))

/* As in library.rs. */
typedef struct {
  u32 *registers, *data, stores[AGES], quotient, remainder, any, all, words_used, pc;
} Control;

/* Makes at most `most` passes, writes their addresses to `out`, and gives their number. */
typedef u32 Plan(Control *c, u32 *out, u32 most);
#define PLAN(start) static u32 plan_##start(Control *restrict c, u32 *restrict out, u32 most)

#define DATA(address) data[(address) & (DATA_WORDS - 1)]
/* In 64 bits, where the least integer over -1 does not trap. */
#define DIVIDE(a, sign, x) (u32)((long long)(int)(a) sign ((int)(x) + !(x)))
#define APART(a, length, b, other) if (RARE(a - b + (length - 1) < length + other - 1)) goto undo
#define USED(end) if (RARE((end) > c->words_used)) c->words_used = (end)

/* Checks a span's address, and names its first word. A node that is its own neighbour takes its own word. */
#define SPAN(slot, address, length)                                                \
  u32 w##slot = out[slot] = address;                                               \
  if (RARE((u64)w##slot + length > NODE_WORDS)) {                                  \
    u32 way = WAY(w##slot);                                                        \
    w##slot = WORD(w##slot);                                                       \
    if (way >= WAYS || w##slot + length > NODE_WORDS) goto undo;                   \
    if (FLAT_WAYS >> way & 1) out[slot] = w##slot;                                 \
  }

