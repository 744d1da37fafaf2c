#define ROUNDS 5

struct pair {
  unsigned low, high;
};

static inline __attribute__((always_inline)) unsigned mix(unsigned x, unsigned y) {
  struct pair p = {x & 0xffff, x >> 16};
  unsigned product = p.low * y;
  return product ^ (p.high + y);
}

static inline __attribute__((always_inline)) unsigned fold(__global const unsigned *in, unsigned n) {
  unsigned sum = 0;
  for (unsigned k = 0; k < n; k++) {
    unsigned item = in[k];
    sum += item & 1 ? mix(item, k) : mix(sum, ROUNDS);
  }
  return sum;
}
