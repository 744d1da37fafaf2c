// A stand-in for libamdhip64.so, so that the real IREE HIP driver can load and
// "run" a module on a machine with no AMD GPU. No kernel code is executed.
//
// It finds a kernel NAME as AMD's loader does: NAME.kd is in .dynsym, and its entry
// offset leads to the function NAME. It trusts the ELF file's own offsets, and checks
// neither hash tables nor relocations, so it is a judge of IREE's tables only.
//
// It writes one line for each event to standard error. Two modules behave the same if
// their LAUNCH lines are the same, since those hold a hash of the kernel's code.
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, BAD_VALUE = 1, NO_MEMORY = 2, BAD_IMAGE = 200, NOT_FOUND = 500, UNSUPPORTED = 801 };

#define trace(...) fprintf(stderr, __VA_ARGS__)
#define REFUSE(status, ...) \
  do {                      \
    trace(__VA_ARGS__);     \
    return status;          \
  } while (0)

static uint64_t fnv(const uint8_t *p, size_t n) {
  uint64_t h = 0xcbf29ce484222325u;
  while (n--) h = (h ^ *p++) * 0x100000001b3u;
  return h;
}

// Code objects.

typedef struct { uint8_t *elf; size_t size; } Module;
typedef struct { char *name; uint64_t code; uint32_t lds, scratch, kernarg; } Kernel;

#define EHDR(p) ((const Elf64_Ehdr *)(p))
#define SHDR(p, i) ((const Elf64_Shdr *)((p) + EHDR(p)->e_shoff) + (i))
#define PHDR(p, i) ((const Elf64_Phdr *)((p) + EHDR(p)->e_phoff) + (i))

// HIP is given no length, so the size has to come from the ELF headers.
static size_t elf_size(const uint8_t *p) {
  Elf64_Ehdr e;
  memcpy(&e, p, sizeof e);
  size_t end = e.e_shoff + (size_t)e.e_shnum * sizeof(Elf64_Shdr);
  size_t ph = e.e_phoff + (size_t)e.e_phnum * sizeof(Elf64_Phdr);
  if (ph > end) end = ph;
  for (int i = 0; i < e.e_shnum; i++) {
    Elf64_Shdr s;
    memcpy(&s, p + e.e_shoff + i * sizeof s, sizeof s);
    if (s.sh_type != SHT_NOBITS && s.sh_offset + s.sh_size > end) end = s.sh_offset + s.sh_size;
  }
  return end;
}

// Maps an address to file bytes through the loadable segments.
static const uint8_t *at(const Module *m, uint64_t addr, uint64_t n, uint32_t flags) {
  for (int i = 0; i < EHDR(m->elf)->e_phnum; i++) {
    const Elf64_Phdr *s = PHDR(m->elf, i);
    if (s->p_type == PT_LOAD && (s->p_flags & flags) == flags && addr >= s->p_vaddr &&
        addr + n <= s->p_vaddr + s->p_filesz && s->p_offset + s->p_filesz <= m->size)
      return m->elf + s->p_offset + (addr - s->p_vaddr);
  }
  return NULL;
}

static const Elf64_Sym *dynsym(const Module *m, const char *name, const char *suffix) {
  size_t n = strlen(name);
  for (int i = 0; i < EHDR(m->elf)->e_shnum; i++) {
    const Elf64_Shdr *s = SHDR(m->elf, i);
    if (s->sh_type != SHT_DYNSYM) continue;
    const char *str = (const char *)m->elf + SHDR(m->elf, s->sh_link)->sh_offset;
    const Elf64_Sym *y = (const Elf64_Sym *)(m->elf + s->sh_offset);
    for (size_t k = 0; k < s->sh_size / sizeof *y; k++)
      if (y[k].st_shndx && !strncmp(str + y[k].st_name, name, n) && !strcmp(str + y[k].st_name + n, suffix))
        return y + k;
  }
  return NULL;
}

// True if a note section holds NAME.kd as a MessagePack string. This is a
// search, not a parse: it only catches a rename that forgot the metadata.
static int in_metadata(const Module *m, const char *name) {
  size_t n = strlen(name) + 3, h = 0;
  uint8_t *want = malloc(n + 4);
  if (n < 32) {
    want[h++] = 0xa0 | n;
  } else if (n < 256) {
    want[h++] = 0xd9;
    want[h++] = n;
  } else {
    want[h++] = 0xda;
    want[h++] = n >> 8;
    want[h++] = n;
  }
  sprintf((char *)want + h, "%s.kd", name);
  int found = 0;
  for (int i = 0; i < EHDR(m->elf)->e_shnum; i++) {
    const Elf64_Shdr *s = SHDR(m->elf, i);
    for (size_t k = 0; s->sh_type == SHT_NOTE && k + h + n <= s->sh_size; k++)
      found |= !memcmp(m->elf + s->sh_offset + k, want, h + n);
  }
  free(want);
  return found;
}

int hipModuleLoadData(Module **out, const uint8_t *image) {
  Elf64_Ehdr e;
  if (memcmp(image, ELFMAG, SELFMAG)) REFUSE(BAD_IMAGE, "REFUSE not an ELF file\n");
  memcpy(&e, image, sizeof e);
  if (e.e_ident[EI_CLASS] != ELFCLASS64 || e.e_machine != EM_AMDGPU || e.e_type != ET_DYN)
    REFUSE(BAD_IMAGE, "REFUSE not an AMDGPU shared object\n");
  Module *m = malloc(sizeof *m);
  m->size = elf_size(image);
  m->elf = memcpy(malloc(m->size), image, m->size);
  trace("LOAD size=%zu flags=0x%x abi=%d hash=%016llx\n", m->size, e.e_flags, e.e_ident[EI_ABIVERSION],
        (unsigned long long)fnv(m->elf, m->size));
  *out = m;
  return OK;
}
int hipModuleLoadDataEx(Module **out, const uint8_t *image) { return hipModuleLoadData(out, image); }
int hipModuleUnload(Module *m) { return free(m->elf), free(m), OK; }

int hipModuleGetFunction(Kernel **out, Module *m, const char *name) {
  const Elf64_Sym *kd = dynsym(m, name, ".kd"), *fn = dynsym(m, name, "");
  if (!kd || !fn) REFUSE(NOT_FOUND, "MISSING %s: no symbol\n", name);
  if (!in_metadata(m, name)) REFUSE(NOT_FOUND, "MISSING %s: not in the metadata note\n", name);
  const uint8_t *d = at(m, kd->st_value, 64, PF_R), *code = at(m, fn->st_value, fn->st_size, PF_X);
  int64_t entry = 0;
  if (d) memcpy(&entry, d + 16, 8);
  if (!d || !code || kd->st_value % 64 || fn->st_value % 256 || kd->st_value + entry != fn->st_value)
    REFUSE(BAD_IMAGE, "REFUSE %s: descriptor does not lead to aligned code\n", name);
  Kernel *k = calloc(1, sizeof *k);
  k->name = strdup(name);
  k->code = fnv(code, fn->st_size);
  memcpy(&k->lds, d, 4);
  memcpy(&k->scratch, d + 4, 4);
  memcpy(&k->kernarg, d + 8, 4);
  trace("FUNC %s\n", name);
  *out = k;
  return OK;
}
int hipFuncGetAttribute(int *value, int attribute, Kernel *k) { return *value = attribute == 1 ? k->lds : 0, OK; }

int hipModuleLaunchKernel(Kernel *k, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                          unsigned shared) {
  trace("LAUNCH %s code=%016llx grid=%u,%u,%u block=%u,%u,%u shared=%u lds=%u scratch=%u kernarg=%u\n", k->name,
        (unsigned long long)k->code, gx, gy, gz, bx, by, bz, shared, k->lds, k->scratch, k->kernarg);
  return OK;
}

// One device, whose memory is host memory and whose streams are synchronous.

static __thread void *context;
static int handle(void **out) { static char dummy; return *out = &dummy, OK; }
static int allocate(void **out, size_t n) {
  if (posix_memalign(out, 256, n ? n : 1)) return NO_MEMORY;
  return memset(*out, 0, n), OK;
}

int hipGetDeviceCount(int *n) { return *n = 1, OK; }
int hipDeviceGet(int *d, int i) { return *d = i, i ? BAD_VALUE : OK; }
int hipDeviceGetName(char *s, int n) { return snprintf(s, n, "mock"), OK; }
int hipDeviceGetUuid(char *u) { return memcpy(u, "0123456789abcdef", 16), OK; }
int hipDeviceCanAccessPeer(int *can) { return *can = 0, OK; }
int hipDeviceGetAttribute(int *value, int attribute) {
  switch (attribute) {
    case 26: case 27: case 28: *value = 1024; break;  // largest block x, y, z
    case 74: *value = 65536; break;                   // shared memory per block
    case 9: *value = 1; break;                        // concurrent managed access
    default: *value = 0;                              // in particular: no memory pools
  }
  return OK;
}
int hipDevicePrimaryCtxRetain(void **c) { return handle(c); }
int hipCtxSetCurrent(void *c) { return context = c, OK; }
int hipCtxPushCurrent(void *c) { return context = c, OK; }
int hipCtxGetCurrent(void **c) { return *c = context, OK; }
int hipCtxPopCurrent(void **c) { if (c) *c = context; return OK; }
int hipStreamCreateWithFlags(void **s) { return handle(s); }
int hipEventCreate(void **e) { return handle(e); }
int hipEventCreateWithFlags(void **e) { return handle(e); }
int hipEventElapsedTime(float *ms) { return *ms = 0, OK; }
int hipMalloc(void **p, size_t n) { return allocate(p, n); }
int hipMallocAsync(void **p, size_t n) { return allocate(p, n); }
int hipMallocManaged(void **p, size_t n) { return allocate(p, n); }
int hipMallocFromPoolAsync(void **p, size_t n) { return allocate(p, n); }
int hipHostMalloc(void **p, size_t n) { return allocate(p, n); }
int hipFree(void *p) { return free(p), OK; }
int hipFreeAsync(void *p) { return free(p), OK; }
int hipHostFree(void *p) { return free(p), OK; }
int hipHostGetDevicePointer(void **d, void *h) { return *d = h, OK; }
int hipMemcpy(void *d, const void *s, size_t n) { return memmove(d, s, n), OK; }
int hipMemcpyAsync(void *d, const void *s, size_t n) { return memmove(d, s, n), OK; }
int hipMemcpyHtoDAsync(void *d, const void *s, size_t n) { return memmove(d, s, n), OK; }
int hipMemset(void *d, int v, size_t n) { return memset(d, v, n), OK; }
int hipMemsetAsync(void *d, int v, size_t n) { return memset(d, v, n), OK; }
int hipMemsetD8Async(void *d, char v, size_t n) { return memset(d, v, n), OK; }
int hipMemsetD16Async(uint16_t *d, uint16_t v, size_t n) { while (n--) *d++ = v; return OK; }
int hipMemsetD32Async(uint32_t *d, uint32_t v, size_t n) { while (n--) *d++ = v; return OK; }
int hipLaunchHostFunc(void *stream, void (*fn)(void *), void *arg) { (void)stream; return fn(arg), OK; }

const char *hipGetErrorName(int e) {
  switch (e) {
    case OK: return "hipSuccess";
    case BAD_IMAGE: return "hipErrorInvalidImage";
    case NOT_FOUND: return "hipErrorNotFound";
    case UNSUPPORTED: return "hipErrorNotSupported";
    default: return "hipErrorUnknown";
  }
}
const char *hipGetErrorString(int e) { (void)e; return "reported by the mock"; }

#define NOP(name) int name(void) { return OK; }
NOP(hipInit) NOP(hipSetDevice) NOP(hipGetLastError) NOP(hipDevicePrimaryCtxRelease) NOP(hipDeviceEnablePeerAccess)
NOP(hipStreamDestroy) NOP(hipStreamSynchronize) NOP(hipStreamWaitEvent) NOP(hipFuncSetAttribute)
NOP(hipEventDestroy) NOP(hipEventQuery) NOP(hipEventRecord) NOP(hipEventSynchronize)
NOP(hipHostRegister) NOP(hipHostUnregister) NOP(hipMemPrefetchAsync)

#define ABSENT(name) int name(void) { REFUSE(UNSUPPORTED, "UNSUPPORTED " #name "\n"); }
ABSENT(hipGraphAddEmptyNode) ABSENT(hipGraphAddEventRecordNode) ABSENT(hipGraphAddKernelNode)
ABSENT(hipGraphAddMemsetNode) ABSENT(hipGraphCreate) ABSENT(hipGraphDestroy) ABSENT(hipGraphExecDestroy)
ABSENT(hipGraphInstantiate) ABSENT(hipGraphLaunch) ABSENT(hipLaunchKernel) ABSENT(hipModuleGetGlobal)
ABSENT(hipMemPoolCreate) ABSENT(hipMemPoolDestroy) ABSENT(hipMemPoolGetAttribute)
ABSENT(hipMemPoolSetAttribute) ABSENT(hipMemPoolTrimTo)
