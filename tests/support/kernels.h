// Small kernels for tests and benchmarks, as PTX.

#ifndef GPUWIRE_TESTS_SUPPORT_KERNELS_H_
#define GPUWIRE_TESTS_SUPPORT_KERNELS_H_

#include <cstdint>

#define GPUWIRE_PTX_HEADER ".version 7.0\n.target sm_75\n.address_size 64\n"

namespace gpuwire::test {

// The third parameter of `mix`.
struct Pair {
  double number;
  const uint32_t* pointer;
};

// nothing()
// add(uint32_t* sums, uint32_t amount): each thread of a row of blocks adds to its own sum.
// mix(double* out, uint8_t a, Pair pair, uint16_t b, float c): stores the sum of all the numbers.
// scale(): multiplies the four numbers of `table` by the constant `factor`.
// spin(uint32_t* marks, uint64_t nanoseconds): counts in marks[0] for so long, then sets marks[1].
inline constexpr char kKernels[] = GPUWIRE_PTX_HEADER R"(
.visible .global .align 4 .u32 table[4] = {1, 2, 3, 4};
.visible .const .align 4 .u32 factor = 3;
.visible .entry nothing() { ret; }
.visible .entry add(.param .u64 sums, .param .u32 amount) {
  .reg .u64 p; .reg .u32 i, b, n, v;
  ld.param.u64 p, [sums]; ld.param.u32 v, [amount];
  mov.u32 i, %tid.x; mov.u32 b, %ctaid.x; mov.u32 n, %ntid.x;
  mad.lo.u32 i, b, n, i; mad.wide.u32 p, i, 4, p;
  ld.u32 n, [p]; add.u32 n, n, v; st.u32 [p], n;
  ret;
}
.visible .entry mix(.param .u64 out, .param .u8 a, .param .align 8 .b8 pair[16], .param .u16 b,
                    .param .f32 c) {
  .reg .u64 p; .reg .u32 i, j; .reg .f32 f; .reg .f64 sum, d;
  ld.param.u64 p, [pair+8]; ld.u32 i, [p];
  ld.param.u8 j, [a]; add.u32 i, i, j;
  ld.param.u16 j, [b]; add.u32 i, i, j; cvt.rn.f64.u32 sum, i;
  ld.param.f64 d, [pair]; add.f64 sum, sum, d;
  ld.param.f32 f, [c]; cvt.f64.f32 d, f; add.f64 sum, sum, d;
  ld.param.u64 p, [out]; st.f64 [p], sum;
  ret;
}
.visible .entry scale() {
  .reg .u64 p; .reg .u32 i, v;
  mov.u64 p, table; mov.u32 i, %tid.x; mad.wide.u32 p, i, 4, p;
  ld.global.u32 v, [p]; ld.const.u32 i, [factor]; mul.lo.u32 v, v, i; st.global.u32 [p], v;
  ret;
}
.visible .entry spin(.param .u64 marks, .param .u64 nanoseconds) {
  .reg .u64 p, end, now; .reg .pred more;
  ld.param.u64 p, [marks]; ld.param.u64 end, [nanoseconds];
  mov.u64 now, %globaltimer; add.u64 end, end, now;
again:
  red.add.u32 [p], 1; membar.sys;
  mov.u64 now, %globaltimer; setp.lt.u64 more, now, end;
  @more bra again;
  st.u32 [p+4], 1;
  ret;
}
)";

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_KERNELS_H_
