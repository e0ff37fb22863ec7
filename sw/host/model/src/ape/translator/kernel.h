/* What the MAD's half of a block is written with. A row is one vector. The normals are in assembly, which no
 * compiler will fuse, regroup or fold. */
typedef u32 V __attribute__((vector_size(4 * LANES)));
typedef float Reals __attribute__((vector_size(4 * LANES)));
#define SPREAD(word) ((V){0} + (word))

#if defined __x86_64__
#define PLAIN(name, order, a, b) ({ V d_; __asm__(name "ps %2, %1, %0" : "=v"(d_) : order "v"(a), "vm"(b)); d_; })
#define FUSED(name, a, b, c) ({ V d_; __asm__(name "231ps %2, %1, %0" : "=v"(d_) : "%v"(a), "vm"(b), "0"(c)); d_; })
#define ADD(a, b) PLAIN("vadd", "%", a, b)
#define SUB(a, b) PLAIN("vsub", "", a, b)
#define MUL(a, b) PLAIN("vmul", "%", a, b)
#define MUL_ADD(a, b, c) FUSED("vfmadd", a, b, c)
#define NEG_ADD(a, b, c) FUSED("vfnmadd", a, b, c)
#define MUL_SUB(a, b, c) FUSED("vfmsub", a, b, c)
#define NEG_SUB(a, b, c) FUSED("vfnmsub", a, b, c)
#if LANES == 16
#define ANY(v) ({ u32 is_; __asm__("vptestmd %1, %1, %%k1; kmovw %%k1, %0" : "=r"(is_) : "v"(v) : "k1"); is_; })
#else
#define ANY(v) ({ _Bool is_; __asm__("vptest %1, %1" : "=@ccnz"(is_) : "x"(v)); is_; })
#endif
enum { HOST_UNDERFLOW = 0x10, HOST_INEXACT = 0x20 };
#define HOST_FLAGS(after) ({ u32 s_; __asm__ volatile("vstmxcsr %0" : "=m"(s_) : "v"(after) : "memory"); s_; })
#define SET_HOST_FLAGS(to) ({ u32 s_ = to; __asm__ volatile("vldmxcsr %0" : : "m"(s_) : "memory"); })

#elif defined __aarch64__
#define PLAIN(name, a, b) ({ V d_; __asm__(name " %0.4s, %1.4s, %2.4s" : "=w"(d_) : "w"(a), "w"(b)); d_; })
#define FUSED(name, a, b, c) ({ V d_; __asm__(name " %0.4s, %1.4s, %2.4s" : "=w"(d_) : "w"(a), "w"(b), "0"(c)); d_; })
#define ADD(a, b) PLAIN("fadd", a, b)
#define SUB(a, b) PLAIN("fsub", a, b)
#define MUL(a, b) PLAIN("fmul", a, b)
#define MUL_ADD(a, b, c) FUSED("fmla", a, b, c)
#define NEG_ADD(a, b, c) FUSED("fmls", a, b, c)
#define MUL_SUB(a, b, c) FUSED("fmla", a, b, (c) ^ 1u << 31)
#define NEG_SUB(a, b, c) FUSED("fmls", a, b, (c) ^ 1u << 31)
#define ANY(v) ({ u32 is_; __asm__("umaxv %s0, %1.4s" : "=w"(is_) : "w"(v)); is_; })
/* Arm finds a result tiny before it is rounded, which can only raise a needless alarm. */
enum { HOST_UNDERFLOW = 0x08, HOST_INEXACT = 0x10 };
#define HOST_FLAGS(after) ({ u64 s_; __asm__ volatile("mrs %0, fpsr" : "=r"(s_) : "w"(after) : "memory"); (u32)s_; })
#define SET_HOST_FLAGS(to) __asm__ volatile("msr fpsr, %0" : : "r"((u64)(to)) : "memory")
#endif

#define SELECT(a, b, c) (((a) & (b)) | ((c) & ~(b)))
#define ROTATED(a, by) ((a) << by | (a) >> (32 - by))
#define AND_XOR(a, b, c) (((a) & (b)) ^ (c))
#define AND_XOR_9(a, b, c) AND_XOR(ROTATED(a, 9), b, c)
#define AND_XOR_11(a, b, c) AND_XOR(ROTATED(a, 11), b, c)
#define AND_XOR_23(a, b, c) AND_XOR(ROTATED(a, 23), b, c)
#define AND_SUM(a, b, c) (((a) & (b)) + (c))
#define AND_SUM_9(a, b, c) AND_SUM(ROTATED(a, 9), b, c)
#define AND_SUM_11(a, b, c) AND_SUM(ROTATED(a, 11), b, c)
#define AND_SUM_23(a, b, c) AND_SUM(ROTATED(a, 23), b, c)
#define SEED(exponent, table, index) ({                                            \
  V found_, at_ = (index) % (u32)sizeof table;                                     \
  for (u32 lane = 0; lane < LANES; lane++) found_[lane] = table[at_[lane]];        \
  ((exponent) & 0xff) << 23 | found_ << (23 - SEED_BITS);                          \
})
#define RECIPROCAL(a) (((a) & 1u << 31) | SEED(RECIPROCAL_BIAS - ((a) >> 23), RECIPROCALS, (a) >> RECIPROCAL_INDEX))
#define INVERSE_ROOT(a) SEED((INVERSE_ROOT_BIAS - ((a) >> 23 & 0xff)) >> 1, INVERSE_ROOTS, (a) >> INVERSE_ROOT_INDEX)

/* The relations that do not hold of a NaN, by their numbers. */
#define COMPARED(a, sign, b) ((V)((Reals)(a) sign (Reals)(b)))
#define HOLDS_0(a, b) SPREAD(0)
#define HOLDS_1(a, b) COMPARED(a, <, b)
#define HOLDS_2(a, b) COMPARED(a, ==, b)
#define HOLDS_3(a, b) COMPARED(a, <=, b)
#define HOLDS_4(a, b) COMPARED(a, >, b)
#define HOLDS_5(a, b) (COMPARED(a, <, b) | COMPARED(a, >, b))
#define HOLDS_6(a, b) COMPARED(a, >=, b)
#define HOLDS_7(a, b) (COMPARED(a, ==, a) & COMPARED(b, ==, b))
#define CANONICAL(a) SELECT(a, COMPARED(a, ==, a), OWN_NAN)

/* What holds is all ones, and so -1. */
#define ENABLED(levels) ((V)((levels) == 0))
#define WHERE(levels, holds) ((levels) - ~(ENABLED(levels) & (holds)))
#define ELSEWHERE(levels) ((levels) ^ (ENABLED((levels) >> 1) & 1))
#define ENDWHERE(levels) ((levels) + ~ENABLED(levels))
#define FOR(holds, enabled) ((holds) & (enabled))
#define AGAINST(holds, enabled) (~(holds) & (enabled))
#define RAISE(flags, raised) (bad0 |= (raised) & trapped, (flags) | (raised))

/* As in routes.rs and cells.rs. */
typedef struct __attribute__((aligned(64))) {
  u32 order[MAX_LANES];
  usize tile;
  u32 kind;
  usize columns[MAX_LANES];
} Route;
typedef struct {
  u32 *cells;
  usize plane_cells, column;
  const Route *routes;
  /* The most passes of a bout, those since the last alarm, and whether the rest is up to date. */
  u32 longest, calm, is_ready;
  /* The host's flags that would be news to some node. */
  u32 watched;
  /* For loads and for stores, by the route of an address: where its rows start, less what the route adds to it. It is
   * odd if they have to be fetched. */
  usize origins[2][FIRST_WAY + WAYS];
} Tile;

static __attribute__((noinline, unused)) void prepare(Tile *tile, u32 trapped, u32 excused) {
  const V *r = (V *)(tile->cells + tile->column);
  tile->origins[0][0] = tile->origins[1][0] = (usize)(r + MEMORY);
  for (usize way = 0, code = FIRST_WAY; way < WAYS; way++, code++) {
    const usize start = (usize)(tile->cells + tile->routes[way].tile + MEMORY * LANES) - (sizeof(V) * code << LOCAL_BITS);
    tile->origins[0][code] = start | (tile->routes[way].kind != WHOLE), tile->origins[1][code] = start | 1;
  }
  V news = ~(r[FLAGS] | excused) | trapped, underflow = news & UNDERFLOW, inexact = news & INEXACT;
  const u32 watched = (ANY(underflow) ? HOST_UNDERFLOW : 0) | (ANY(inexact) ? HOST_INEXACT : 0), flags = HOST_FLAGS(news);
  if (flags & watched) SET_HOST_FLAGS(flags & ~watched);
  tile->watched = watched, tile->is_ready = !excused;
}

/* A span is a pointer to its rows, or to a copy of them. Those that go to a neighbour are left in the outbox. */
typedef struct {
  u64 rows;
  u32 stores, copy;
} Span;
_Static_assert(LOCAL_BITS == 24 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a route is an address's last byte");
#define ROWS(stores, at, slot) ((V *)(tile->origins[stores][((unsigned char *)(at + slot))[3]] + sizeof(V) * at[slot]))
#define FIND(stores, slot) V *p##slot = ROWS(stores, at, slot); far |= (usize)p##slot; __asm__("" : "+r"(far))
#define TARGET(address) \
  ((V *)(tile->cells + tile->column + (ROUTE(address) ? tile->plane_cells : 0)) + MEMORY + WORD(address))

/* Finds the spans of a pass, and copies the neighbours' rows where that is needed. A call would cost the registers. */
static inline __attribute__((always_inline)) void fetch(
    const Tile *tile, const u32 *at, const Span *spans, u32 count, V *copies, V **moved) {
  for (u32 slot = 0; slot < count; slot++) {
    const V *whole = moved[slot] = ROWS(spans[slot].stores, at, slot);
    if (!((usize)whole & 1)) continue;
    const Route *route = tile->routes + WAY(at[slot]);
    V *copy = moved[slot] = spans[slot].stores ? TARGET(at[slot]) : copies + spans[slot].copy;
    u64 rows = spans[slot].rows;
#ifndef __clang__
    const V order = *(const V *)route->order;
    if (route->kind <= SHUFFLED)
      for (whole = (V *)((usize)whole - 1); rows; rows &= rows - 1)
        copy[__builtin_ctzll(rows)] = __builtin_shuffle(whole[__builtin_ctzll(rows)], order);
#endif
    for (const u32 *first = tile->cells + (usize)(MEMORY + WORD(at[slot])) * LANES; rows; rows &= rows - 1) {
      const u32 row = __builtin_ctzll(rows);
      for (u32 lane = 0; lane < LANES; lane++) ((u32 *)(copy + row))[lane] = first[row * LANES + route->columns[lane]];
    }
  }
}
#define FETCH(count) V *moved[count]; fetch(tile, at, spans, count, copies, moved)

/* Takes back the stores of a bout, the last first. */
typedef struct {
  u32 slot, row;
} Store;
static __attribute__((noinline, unused)) void undo(
    Tile *tile, const u32 *at, u32 slots, u32 passes, const Store *stores, u32 noted, const V *notes) {
  while (passes--)
    for (u32 n = noted; n--;) TARGET(at[passes * slots + stores[n].slot])[stores[n].row] = notes[passes * noted + n];
  tile->calm = tile->is_ready = 0;
}

/* Runs `count` passes, whose addresses start `at`, and gives how many it has done. It stops before one that may
 * raise a new flag or give a NaN, and has then changed nothing that this pass reads. After an alarm, bouts are short. */
typedef u32 Kernel(Tile *tile, const u32 *at, u32 count, u32 trapped, u32 excused);
#define KERNEL(start) static u32 kernel_##start(Tile *tile, const u32 *at, u32 count, u32 trapped, u32 excused)
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define BEGIN(passes, noted)                                                       \
  enum { MOST = passes, NOTED = noted };                                           \
  V notes[MOST * NOTED + 1], *const r = (V *)(tile->cells + tile->column);         \
  u32 done = 0
#define BOUT(slots)                                                                \
  if (RARE(!tile->is_ready)) prepare(tile, trapped, excused);                      \
  const u32 most = LEAST(LEAST(MOST, tile->longest), tile->calm / 2 + 1);          \
  const u32 passes = MOST == 1 ? 1 : LEAST(most, count - done), *const first = at; \
  u32 left = count - done;                                                         \
  const u32 end = left - passes;                                                   \
  V bad0 = {0}, bad1 = {0}, *note = notes
/* The compiler is kept from copying code between two of these. */
#define IS_LAST RARE(({ __asm__ volatile("" : "+r"(left)); left == 1; }))
#define NEXT(slots) (at += slots, note += NOTED, --left != end && MOST > 1)
#define UNDO(slots, ...)                                                           \
  static const Store stores[] = {__VA_ARGS__};                                     \
  undo(tile, at = first, slots, passes, stores, NOTED, notes);                     \
  if (passes == 1) break;                                                          \
  continue
#define KEEP done += passes, tile->calm += passes

/* Zero times a result is zero unless that is not finite. Two sums halve the wait. */
#define CHECK(v, sum) bad##sum = MUL_ADD(v, SPREAD(0), bad##sum)
#define CHECK_WHERE(v, enabled) bad0 |= SUB(v, v) & (enabled)
#define ALARM (bad0 |= bad1, RARE((HOST_FLAGS(bad0) & tile->watched) | ANY(bad0)))

/* What follows is read from memory, though the compiler has read it before. */
#define AGAIN __asm__ volatile("" : : : "memory")

/* A span so many passes on: by that pass's address if there is one, and else by its usual stride. */
#define LATER(slot, passes, slots, stride)                                         \
  const V *p##slot##_##passes = left > passes ? ROWS(0, at, passes * slots + slot) : p##slot + passes * stride
#define PREFETCH(span, row) __builtin_prefetch(span + row)
