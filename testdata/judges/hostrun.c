// hostrun runs a lowered compute shader on the CPU.
//
//   hostrun LIBRARY GROUPS WORKGROUP WAVE [FILE | =WORD]...
//
// GROUPS and WORKGROUP are X,Y,Z. LIBRARY exports launch, which takes a table of
// 64-bit arguments: each FILE, which is changed in place, or WORD. The library calls the
// functions below where the chip would use an instruction.
//
// Each invocation is a coroutine. It waits at a barrier until its whole workgroup is
// there. It also waits at numbered sites, and of each wavefront only the lanes at the
// lowest site go on, together. That is how a chip runs structured control flow.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <ucontext.h>

enum { MAX_LANES = 1024, MAX_ARGUMENTS = 128, STACK = 256 << 10, SECONDS = 30 };
enum { AT_BARRIER = 0x7ffffffe, ENDED = 0x7fffffff };

typedef struct {
  ucontext_t context;
  char *stack;
  int site;
  uint32_t offered, wanted; // a value for the other lanes, and whose value to take
  uint32_t taken;
  uint64_t ballot;
} Lane;

static Lane lanes[MAX_LANES], *self;
static ucontext_t scheduler;
static uint32_t groups[3], size[3], group[3], count, wave;
static uint64_t arguments[MAX_ARGUMENTS];
static void (*launch)(uint64_t *);

static void require(int ok, const char *what) {
  if (!ok) {
    fprintf(stderr, "hostrun: %s\n", what);
    exit(2);
  }
}

static void wait_at(int site, uint32_t offered, uint32_t wanted) {
  self->site = site, self->offered = offered, self->wanted = wanted;
  swapcontext(&self->context, &scheduler);
}

#define HOST(name) __asm__("host." name)
#define DEFINE(result, function, name, ...) \
  result function(__VA_ARGS__) HOST(name);  \
  result function(__VA_ARGS__)

DEFINE(uint32_t, item_x, "workitem.id.x", int site) { return (self - lanes) % size[0]; }
DEFINE(uint32_t, item_y, "workitem.id.y", int site) { return (self - lanes) / size[0] % size[1]; }
DEFINE(uint32_t, item_z, "workitem.id.z", int site) { return (self - lanes) / size[0] / size[1]; }
DEFINE(uint32_t, group_x, "workgroup.id.x", int site) { return group[0]; }
DEFINE(uint32_t, group_y, "workgroup.id.y", int site) { return group[1]; }
DEFINE(uint32_t, group_z, "workgroup.id.z", int site) { return group[2]; }
DEFINE(void *, hidden, "implicitarg.ptr", int site) { return groups; }
DEFINE(void, barrier, "s.barrier", int site) { wait_at(AT_BARRIER, 0, 0); }
DEFINE(void, converge, "wave.barrier", int site) { wait_at(site, 0, 0); }
DEFINE(uint64_t, ballot64, "ballot.i64", int site, uint32_t bit) { return wait_at(site, bit & 1, 0), self->ballot; }
DEFINE(uint32_t, ballot32, "ballot.i32", int site, uint32_t bit) { return ballot64(site, bit); }
DEFINE(uint32_t, permute, "ds.bpermute", int site, uint32_t address, uint32_t value) {
  return wait_at(site, value, address / 4 % wave), self->taken;
}

static void invocation(void) {
  launch(arguments);
  self->site = ENDED;
}

// advance moves a wavefront's hindmost lanes on, and reports whether there were any.
static int advance(Lane *first, uint32_t width) {
  int site = AT_BARRIER;
  for (uint32_t i = 0; i < width; i++)
    if (first[i].site < site)
      site = first[i].site;
  if (site == AT_BARRIER)
    return 0;
  uint64_t active = 0, ballot = 0;
  for (uint32_t i = 0; i < width; i++)
    if (first[i].site == site)
      active |= 1ull << i, ballot |= (uint64_t)(first[i].offered & 1) << i;
  for (Lane *l = first; l < first + width; l++)
    if (l->site == site)
      l->ballot = ballot, l->taken = active >> l->wanted & 1 ? first[l->wanted].offered : 0;
  for (uint32_t i = width; i-- > 0;) // backwards, so that nothing can lean on an order
    if (active >> i & 1)
      swapcontext(&scheduler, &(self = first + i)->context);
  return 1;
}

static void run_group(void) {
  for (Lane *l = lanes; l < lanes + count; l++) {
    getcontext(&l->context);
    l->context.uc_stack = (stack_t){.ss_sp = l->stack, .ss_size = STACK};
    l->context.uc_link = &scheduler, l->site = 0;
    makecontext(&l->context, invocation, 0);
  }
  for (int waiting = 1; waiting;) {
    for (uint32_t first = 0; first < count; first += wave)
      while (advance(lanes + first, count - first < wave ? count - first : wave)) {
      }
    waiting = 0;
    for (Lane *l = lanes; l < lanes + count; l++)
      if (l->site == AT_BARRIER)
        l->site = 0, waiting = 1;
  }
}

static uint64_t argument(const char *text) {
  if (text[0] == '=')
    return strtoull(text + 1, NULL, 0);
  int file = open(text, O_RDWR);
  void *data = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(data != MAP_FAILED, text);
  return (uintptr_t)data;
}

int main(int argc, char **argv) {
  alarm(SECONDS);
  require(argc >= 5 && argc - 5 <= MAX_ARGUMENTS && sscanf(argv[2], "%u,%u,%u", groups, groups + 1, groups + 2) == 3 &&
              sscanf(argv[3], "%u,%u,%u", size, size + 1, size + 2) == 3,
          "usage: hostrun LIBRARY GROUPS WORKGROUP WAVE [FILE | =WORD]...");
  void *library = dlopen(argv[1], RTLD_NOW);
  require(library && (launch = dlsym(library, "launch")), library ? "there is no launch" : dlerror());
  count = size[0] * size[1] * size[2], wave = atoi(argv[4]);
  require(count <= MAX_LANES && wave >= 1 && wave <= 64, "the workgroup or the wavefront is too large");
  for (uint32_t i = 0; i < count; i++)
    require((lanes[i].stack = malloc(STACK)) != NULL, "out of memory");
  for (int i = 5; i < argc; i++)
    arguments[i - 5] = argument(argv[i]);
  for (group[2] = 0; group[2] < groups[2]; group[2]++)
    for (group[1] = 0; group[1] < groups[1]; group[1]++)
      for (group[0] = 0; group[0] < groups[0]; group[0]++)
        run_group();
  return 0;
}
