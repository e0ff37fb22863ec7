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
} Tile;

/* Copies these rows of the neighbours, counting from `address`. */
static __attribute__((noinline, unused)) V *fetch(const Tile *tile, u32 address, u64 rows, V *copy) {
  const Route *route = tile->routes + WAY(address);
  const u32 *first = tile->cells + (usize)(MEMORY + WORD(address)) * LANES;
#ifndef __clang__
  const V *whole = (const V *)(first + route->tile), order = *(const V *)route->order;
  if (route->kind <= SHUFFLED)
    for (; rows; rows &= rows - 1) copy[__builtin_ctzll(rows)] = __builtin_shuffle(whole[__builtin_ctzll(rows)], order);
#endif
  for (; rows; rows &= rows - 1) {
    const u32 row = __builtin_ctzll(rows);
    for (u32 lane = 0; lane < LANES; lane++) copy[row][lane] = first[row * LANES + route->columns[lane]];
  }
  return copy;
}

/* By the route of an address: where its rows start, less what the route adds to it; and whether they need a copy. */
typedef struct {
  usize origins[FIRST_WAY + WAYS];
  u32 copied;
} Near;

static __attribute__((noinline, unused)) void find(const Tile *tile, Near *near) {
  near->origins[0] = (usize)(tile->cells + tile->column + MEMORY * LANES), near->copied = 0;
  for (usize way = 0, code = FIRST_WAY; way < WAYS; way++, code++) {
    near->origins[code] = (usize)(tile->cells + tile->routes[way].tile + MEMORY * LANES) - (sizeof(V) * code << LOCAL_BITS);
    near->copied |= (tile->routes[way].kind != WHOLE) << code;
  }
}

/* The host's flags that would be news to some node, which it clears. */
static __attribute__((noinline, unused)) u32 watch(const V *r, u32 trapped, u32 excused) {
  V news = ~(r[FLAGS] | excused) | trapped, underflow = news & UNDERFLOW, inexact = news & INEXACT;
  u32 watched = (ANY(underflow) ? HOST_UNDERFLOW : 0) | (ANY(inexact) ? HOST_INEXACT : 0), flags = HOST_FLAGS(news);
  if (flags & watched) SET_HOST_FLAGS(flags & ~watched);
  return watched;
}

/* Runs `count` passes, whose addresses start `at`, and gives how many it has done. It stops before one that may
 * raise a new flag or give a NaN, and has then changed nothing that this pass reads. */
typedef u32 Kernel(const Tile *tile, const u32 *at, u32 count, u32 trapped, u32 excused);
#define KERNEL(start) static u32 kernel_##start(const Tile *tile, const u32 *at, u32 count, u32 trapped, u32 excused)
#define BEGIN                                                                      \
  V spare[MEMORY], *const r = (V *)(tile->cells + tile->column), *from = r, *to = spare; \
  u32 watched = watch(r, trapped, excused), done = 0;                              \
  Near near;                                                                       \
  find(tile, &near)
#define PASS V bad0 = {0}, bad1 = {0}
#define TURN { V *old = from; from = to, to = old; }
/* Zero times a result is zero unless that is not finite. Two sums halve the wait. */
#define CHECK(v, sum) bad##sum = MUL_ADD(v, SPREAD(0), bad##sum)
#define CHECK_WHERE(v, enabled) bad0 |= SUB(v, v) & (enabled)
#define ALARM (bad0 |= bad1, RARE((HOST_FLAGS(bad0) & watched) | ANY(bad0)))

/* A span is a pointer to its rows, or to a copy of them. Those that go to a neighbour are left in the outbox. */
#define ROWS(address) ((V *)(near.origins[ROUTE((usize)(address))] + sizeof(V) * (address)))
#define LOADED(slot, rows, length)                                                 \
  V copy##slot[length], *p##slot = ROWS(at[slot]);                                 \
  if (RARE(near.copied >> ROUTE(at[slot]) & 1)) p##slot = fetch(tile, at[slot], rows, copy##slot)
#define STORED(slot, rows)                                                         \
  V *p##slot = r + MEMORY + WORD(at[slot]);                                        \
  if (RARE(ROUTE(at[slot]))) p##slot = fetch(tile, at[slot], rows, p##slot + tile->plane_cells / LANES)

/* A block is too long for the host to see the next pass coming, so its rows are asked for: by the addresses of a
 * later pass if there is one, and else by a guess that each span moves on by its length. */
#define LOOK_AHEAD(passes, slots)                                                  \
  const u32 guessed = done + passes < count ? 0 : passes, *later = at + (passes - guessed) * slots
#define PREFETCH(slot, length, first, end) {                                       \
  const V *rows = ROWS(later[slot]) + guessed * length;                            \
  _Pragma("GCC unroll 16")                                                         \
  for (u32 row = first; row < end; row += 64 / sizeof(V)) __builtin_prefetch(rows + row); \
}

