// Every kernel reads 32-bit words and writes 32-bit words. TestOpenCLValues has the answers.

kernel void saxpy(global const float *in, global float *out, float scale) {
  size_t i = get_global_id(0);
  out[i] = scale * in[i] + get_num_groups(0);
}

// Both kinds of local memory, with barriers in a function of their own.
static uint total(local uint *tile, uint value) {
  size_t own = get_local_id(0);
  tile[own] = value;
  for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < reach) tile[own] += tile[own + reach];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return tile != 0 ? tile[0] : 0;
}

kernel __attribute__((reqd_work_group_size(128, 1, 1))) void reduce(global const uint *in, global uint *out, local uint *given) {
  local uint fixed[128];
  size_t i = get_global_id(0);
  out[i] = total(fixed, in[i]) - total(given, in[i] >> 8);
}

kernel void histogram(global const uint *in, global uint *out) {
  uint v = in[get_global_id(0)];
  atomic_inc(&out[v % 16]);
  atomic_fetch_max((global atomic_uint *)&out[16], v);
  uint expected = 0;
  if (atomic_compare_exchange_strong((global atomic_uint *)&out[17], &expected, 5)) atomic_add(&out[18], 1);
}

// A private array that stays in memory, constant memory, and generic pointers.
constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

static uint at(const uint *anywhere, uint i) { return anywhere[i]; }

kernel void spaces(constant uint *in, global uint *out) {
  uint i = get_global_id(0), own[200];
  for (uint k = 0; k < 200; k++) own[k * 7 % 200] = k + i;
  out[i] = primes[in[i] % 8];
  out[i] = at(own, in[i] % 200 * 7 % 200) + at(out, i);
}

// A struct is passed by value, so changing it must not show in the caller.
typedef struct { char tag; long step; uint list[3]; } Settings;

static __attribute__((noinline)) Settings advanced(Settings s, uint i) {
  s.list[i % 3] += s.step;
  return s;
}

kernel void structs(global const uint *in, global uint *out, Settings given) {
  uint i = get_global_id(0);
  Settings s = given;
  out[i] = advanced(s, i).list[i % 3] * s.list[i % 3] + s.tag + in[i];
}

// Built-ins of the device libraries, among them those that take pointers.
kernel void library(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  float whole, cosine, copy[4];
  int exponent;
  vstore4(vload4(i, in), 0, copy);
  float part = fract(copy[0], &whole), sine = sincos(copy[1], &cosine), significand = frexp(copy[2], &exponent);
  out[i] = part + 2 * whole + sine + 2 * cosine + significand + exponent + exp(copy[3]);
}

// A kernel that another calls, and an asynchronous copy.
kernel void caller(global const float *in, global float *out) {
  local float tile[128];
  event_t copied = async_work_group_copy(tile, in + 128 * get_group_id(0), 128, 0);
  wait_group_events(1, &copied);
  saxpy(in, out, tile[127 - get_local_id(0)]);
}
