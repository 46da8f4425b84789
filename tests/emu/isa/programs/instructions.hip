// Instructions and modifiers that this compiler seldom chooses, against what they should compute.
#include "assembly.h"

#include <algorithm>

template <class T> static u32 saturated(i64 value)
{
    using Limits = std::numeric_limits<T>;
    return std::make_unsigned_t<T>(std::clamp<i64>(value, Limits::min(), Limits::max()));
}

template <class F> static i64 sum(unsigned count, F term)
{
    return count ? term(count - 1) + sum(count - 1, term) : 0;
}
#define SUM(count, term) sum(count, [&](unsigned i) -> i64 { return term; })

template <class T> static T middle(T a, T b, T c)
{
    T values[] = {a, b, c};
    std::sort(values, values + 3);
    return values[1];
}

static void vector_integers()
{
    VECTOR(u32, "v_sad_u8 %0, %1, %2, %3", c + SUM(4, labs(part<u8>(a, i) - part<u8>(b, i))));
    VECTOR(u32, "v_sad_u16 %0, %1, %2, %3", c + SUM(2, labs(part<u16>(a, i) - part<u16>(b, i))));
    VECTOR(u32, "v_sad_u32 %0, %1, %2, %3", c + labs(i64(a) - b));
    VECTOR(u32, "v_lerp_u8 %0, %1, %2, %3",
           SUM(4, (part<u8>(a, i) + part<u8>(b, i) + part<u8>(c, i) % 2) / 2 << 8 * i));
    VECTOR(u32, "v_dot4_i32_i8 %0, %1, %2, %3 clamp",
           saturated<i32>(i32(c) + SUM(4, part<i8>(a, i) * part<i8>(b, i))));
    VECTOR(u32, "v_dot8_u32_u4 %0, %1, %2, %3", c + SUM(8, (a >> 4 * i & 15) * (b >> 4 * i & 15)));
    VECTOR(u32, "v_dot2_i32_i16 %0, %1, %2, %3", c + SUM(2, part<i16>(a, i) * part<i16>(b, i)));
    VECTOR(u32, "v_dot2c_i32_i16 %0, %1, %2", c + SUM(2, part<i16>(a, i) * part<i16>(b, i)));
    VECTOR(u32, "v_alignbyte_b32 %0, %1, %2, 3", a << 8 | b >> 24);
    VECTOR(u32, "v_bfm_b32 %0, %1, %2", ~(~0u << a % 32) << b % 32);
    VECTOR(u32, "v_med3_i32 %0, %1, %2, %3", middle<i32>(a, b, c));
    VECTOR(u32, "v_mul_hi_i32_i24 %0, %1, %2", i64(i32(a << 8) / 256) * (i32(b << 8) / 256) >> 32);
    VECTOR(u32, "v_ffbh_i32 %0, %1", a + 1 < 2 ? -1 : __builtin_clrsb(a) + 1);
    VECTOR(u32, "v_add_co_u32 %0, vcc, %1, %2 clamp", saturated<u32>(i64(a) + b));
    VECTOR(u32, "v_cvt_pk_i16_i32 %0, %1, %2",
           saturated<i16>(i32(a)) | saturated<i16>(i32(b)) << 16);
    VECTOR(u32, "v_mov_b32 %0, 0x0d0c0a05\n v_perm_b32 %0, %1, %2, %0",
           0xff000000 | (a & 0x8000 ? 0xff00 : 0) | part<u8>(a, 1));
    VECTOR(u32, "v_accvgpr_write_b32 a9, %1\n v_accvgpr_mov_b32 a0, a9\n v_accvgpr_read_b32 %0, a0",
           a);
    VECTOR(u32,
           "s_mov_b64 vcc, exec\n v_cmpx_lt_u32_e64 exec, %1, %2\n v_not_b32 %0, %1\n s_mov_b64 "
           "exec, vcc",
           a < b ? ~a : c);
}

static void halves_and_fields()
{
    VECTOR(u32, "v_add_u16 %0, %1, %2", u16(a + b));
    VECTOR(u32, "v_mad_u16 %0, %1, %2, %3 op_sel:[1,0,0,1]", ((a >> 16) * b + c) << 16 | u16(c));
    VECTOR(u32, "v_mad_i32_i16 %0, %1, %2, %3 op_sel:[0,1,0,0]",
           part<i16>(a, 0) * part<i16>(b, 1) + c);
    VECTOR(u32, "v_med3_u16 %0, %1, %2, %3", (c & 0xffff0000) | middle<u16>(a, b, c));
    VECTOR(u32, "v_pk_add_u16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1] clamp",
           SUM(2, saturated<u16>(part<u16>(a, 1 - i) + part<u16>(b, i)) << 16 * i));
    VECTOR(u32, "v_pk_sub_i16 %0, %1, -3 op_sel_hi:[1,0]", u16(a + 3) + (a & 0xffff0000) + 0x30000);
    VECTOR(u32,
           "v_mov_b32_sdwa %0, sext(%1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2",
           u32(part<i8>(a, 2)) << 16 | u16(c));
    VECTOR(u32, "v_xor_b32_sdwa %0, %1, %2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src1_sel:WORD_1",
           i8(a ^ b >> 16) * 256);
}

static f32 flushed(f32 value)
{
    return std::fabs(value) < 0x1p-126f ? std::copysign(0.0f, value) : value;
}

static f32 rounded_down(f64 exact)
{
    return f32(exact) > exact ? std::nextafter(f32(exact), -INFINITY) : f32(exact);
}

#define IN_MODE(mode, text)                                         \
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), " #mode "\n" text \
    "\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0xf0"

#ifdef __gfx90a__
#define ON_GFX90A(text) text
#else
#define ON_GFX90A(text) ""
#endif

static void unfused_products()
{
    hipDeviceProp_t device;
    MUST(hipGetDeviceProperties(&device, 0));
    if (!strstr(device.gcnArchName, "gfx90a"))
        return;
    VECTOR(f32, ON_GFX90A("v_mad_f32 %0, %1, -%2, |%3|"),
           flushed(flushed(flushed(a) * flushed(-b)) + flushed(std::fabs(c))));
    VECTOR(f32, ON_GFX90A("v_madak_f32 %0, %1, %2, 0x41200000"), flushed(a) * flushed(b) + 10);
    VECTOR(f32, ON_GFX90A("v_madmk_f32 %0, %1, 0x41200000, %2"),
           flushed(flushed(a) * 10 + flushed(b)));
}

static void vector_floats()
{
    VECTOR(f32, "v_mul_legacy_f32 %0, %1, %2", a == 0 || b == 0 ? 0 : a * b);
    VECTOR(f32, "v_add_f32_e64 %0, %1, %2 clamp", a + b > 0 ? std::min(a + b, 1.0f) : 0);
    VECTOR(f32, "v_fma_mix_f32 %0, -%1, |%2|, %3 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
           std::fma(-half(a, 1), std::fabs(half(b, 0)), c));
    VECTOR(f32,
           "v_pk_mul_f16 %0, %1, 2.0 op_sel_hi:[1,0] neg_hi:[1,0]\n v_cvt_f32_f16_sdwa %0, %0 "
           "src0_sel:WORD_1",
           f16(-2 * half(a, 1)));
    VECTOR(f32, "v_pk_fmac_f16 %0, %1, %2\n v_cvt_f32_f16_sdwa %0, %0 src0_sel:WORD_1",
           f16(f64(half(a, 1)) * half(b, 1) + half(c, 1)));
    VECTOR(f32, "v_dot2_f32_f16 %0, %1, %2, %3 clamp",
           f64(half(a, 1)) * half(b, 1) + f64(half(a, 0)) * half(b, 0) + c);
    VECTOR(f32, "v_dot2_f32_f16 %0, %1, %2, %3 neg_lo:[1,0,0]",
           f64(half(a, 1)) * half(b, 1) - f64(half(a, 0)) * half(b, 0) + c);
    VECTOR(f32, "v_cvt_i32_f32 %0, %1\n v_cvt_f32_i32 %0, %0",
           a != a ? 0 : std::trunc(std::clamp(a, -0x1p31f, 0x1p31f)) + 0);
    VECTOR(f32, IN_MODE(0xc0, "v_add_f32 %0, %1, %2"), flushed(flushed(a) + flushed(b)));
    VECTOR(f32, IN_MODE(0xf2, "v_mul_f32 %0, %1, %2"), rounded_down(f64(a) * b));
    VECTOR(f64, "v_add_f64 %0, -|%1|, 0.15915494309189532", 0.15915494309189532 - std::fabs(a));
    VECTOR(f64, "v_fmac_f64 %0, 0x40240000, %1", std::fma(10, a, c));
}

#define THEN_SCC "\n s_cselect_b32 %0, 1, 0"

static void scalars()
{
    SCALAR(u32, "s_add_i32 %0, %1, %2" THEN_SCC, i64(i32(a)) + i32(b) != i32(a + b));
    SCALAR(u32, "s_lshl3_add_u32 %0, %1, %2" THEN_SCC, (u64(a) * 8 + b) >> 32 != 0);
    SCALAR(u32, "s_max_i32 %0, %1, %2" THEN_SCC, i32(a) > i32(b));
    SCALAR(u32, "s_cmpk_lt_u32 %1, 0x8000" THEN_SCC, a < 0x8000);
    SCALAR(u32, "s_cmpk_gt_i32 %1, 0xfff0" THEN_SCC, i32(a) > -16);
    SCALAR(u32, "s_bitcmp0_b32 %1, %2\n s_cmov_b32 %0, %1", a >> b % 32 & 1 ? c : a);
    SCALAR(u32, "s_mulk_i32 %0, 0xfffd", c * -3);
    SCALAR(u32, "s_bitset0_b32 %0, %1", c & ~(1u << a % 32));
    SCALAR(u32, "s_bfe_i32 %0, %1, 0x90004", i32(a << 19) >> 23);
    SCALAR(u32, "s_pack_lh_b32_b16 %0, %1, %2", u16(a) | (b & 0xffff0000));
    SCALAR(u32, "s_quadmask_b32 %0, %1", SUM(8, (a >> 4 * i & 15) ? 1 << i : 0));
    SCALAR(u64, "s_brev_b64 %0, %1", __builtin_bitreverse64(a));
    SCALAR(u64, "s_and_b64 %0, %1, 0x80000001", a & 0x80000001);
    SCALAR(u64, "s_bfe_i64 %0, %1, 0x280008", i64(a << 16) >> 24);
}

using Descriptor = i32 __attribute__((ext_vector_type(4)));

// The descriptor covers 40 of the 64 words, so the other lanes read 0 and write nothing.
__global__ void through_buffer(u32 *words, u32 *found)
{
    Descriptor buffer = {i32(u64(words)), i32(u64(words) >> 32), 160, 0x20000};
    u32 lane = __builtin_amdgcn_workitem_id_x(), vector, scalar;
    asm volatile("s_buffer_load_dword %1, %3, 8\n"
                 "buffer_load_dword %0, %2, %3, 0 offen\n"
                 "buffer_store_short %2, %2, %3, 0 offen offset:2\n"
                 "buffer_atomic_add %2, off, %3, 0\n"
                 "s_waitcnt 0"
                 : "=&v"(vector), "=&s"(scalar)
                 : "v"(4 * lane), "s"(buffer)
                 : "memory");
    found[lane] = vector + scalar;
}

static void buffers()
{
    OnDevice<u32> words(series<u32>(64, [](size_t i) { return 100 + i; })), found(64);
    through_buffer<<<1, 64>>>(words.data, found.data);
    report("buffer loads",
           found.read() == series<u32>(64, [](size_t i) { return 102 + (i < 40 ? 100 + i : 0); }));
    report("buffer stores", words.read() == series<u32>(64, [](size_t i) {
                                return 100 + i + (i < 40 ? 4 * i << 16 : 0) + (i ? 0 : 4 * 63 * 32);
                            }));
}

// The buffer has 10 words, and the scalar offset skips the first. So its end cuts lane 2's four
// words after one, and later lanes get none. The load replaces the register of its own address.
__global__ void past_the_end(u32 *words, u32 *found)
{
    Descriptor buffer = {i32(u64(words)), i32(u64(words) >> 32), 40, 0x20000};
    u32 lane = __builtin_amdgcn_workitem_id_x();
    asm volatile("v_mov_b32 v20, %1\n buffer_load_dwordx4 v[20:23], v20, %2, 4 offen\n"
                 "s_waitcnt 0\n buffer_store_dwordx4 v[20:23], %1, %2, 12 offen\n"
                 "v_add3_u32 %0, v20, v21, v22\n v_add_u32 %0, %0, v23\n s_waitcnt 0"
                 : "=&v"(found[lane])
                 : "v"(16 * lane), "s"(buffer)
                 : "memory", "v20", "v21", "v22", "v23");
}

static void buffer_ends()
{
    OnDevice<u32> words(series<u32>(300, [](size_t i) { return i; })), found(64);
    past_the_end<<<1, 64>>>(words.data, found.data);
    std::vector<u32> sums = {1 + 2 + 3 + 4, 5 + 6 + 7 + 8, 9};
    sums.resize(64);
    report("loads across a buffer's end", found.read() == sums);
    report("stores across a buffer's end",
           words.read() == series<u32>(300, [](size_t i) { return i >= 3 && i < 10 ? i - 2 : i; }));
}

// Lane i fetches word 63 - i, which goes to word i + 1 of LDS because of the offset.
__global__ void buffer_to_lds(u32 *words, u32 *found)
{
    Descriptor buffer = {i32(u64(words)), i32(u64(words) >> 32), 65 * 4, 0x20000};
    u32 lane = __builtin_amdgcn_workitem_id_x();
    asm volatile("s_mov_b32 m0, 0\n s_nop 1\n buffer_load_dword %1, %2, 0 offen offset:4 lds\n"
                 "s_waitcnt 0\n ds_read_b32 %0, %3 offset:4\n s_waitcnt 0"
                 : "=&v"(found[lane])
                 : "v"(4 * (63 - lane)), "s"(buffer), "v"(4 * lane)
                 : "memory");
}

static void loads_into_lds()
{
    OnDevice<u32> words(series<u32>(65, [](size_t i) { return 100 + i; })), found(64);
    buffer_to_lds<<<1, 64, 65 * 4>>>(words.data, found.data);
    report("load into LDS", found.read() == series<u32>(64, [](size_t i) { return 164 - i; }));
}

// Scratch instructions reach the private memory that gfx90a's code reaches through a buffer.
__global__ void through_scratch(u32 *found)
{
    volatile u32 own[8] = {};
    u32 lane = __builtin_amdgcn_workitem_id_x(), loaded;
    own[lane % 4] = lane;
    auto *cell = (__attribute__((address_space(5))) volatile u32 *)&own[lane % 4];
    asm volatile("scratch_load_dword %0, %1, off\n s_waitcnt 0\n"
                 "scratch_store_byte %1, %0, off offset:17\n s_waitcnt 0"
                 : "=&v"(loaded)
                 : "v"(cell)
                 : "memory");
    found[lane] = own[4 + lane % 4] + loaded;
}

static void scratch()
{
    OnDevice<u32> found(64);
    through_scratch<<<1, 64>>>(found.data);
    report("scratch", found.read() == series<u32>(64, [](size_t i) { return 257 * i; }));
}

static void lds()
{
    VECTOR(u32, IN_LDS("ds_mskor_b32 %0, %1, %3"), (b & ~a) | c);
    VECTOR(u32, IN_LDS("ds_rsub_u32 %0, %1"), a - b);
    VECTOR(u32, IN_LDS("ds_write_b8_d16_hi %0, %1 offset:1"), (b & ~0xff00) | (a >> 8 & 0xff00));
    VECTOR(u32,
           IN_LDS("v_accvgpr_write_b32 a0, %1\n ds_read_i8_d16_hi a0, %0\n ds_write_b32 %0, a0"),
           u32(i8(b)) << 16);
    VECTOR(u32, IN_LDS("v_accvgpr_write_b32 a0, %1\n ds_read_i8_d16 a0, %0\n ds_write_b32 %0, a0"),
           u16(i8(b)));
    VECTOR(u32, IN_LDS("ds_write_b32 %0, %1 offset:60000\n v_add_u32 %0, 60000, %0"), 0);
    VECTOR(f32, IN_LDS("ds_add_f32 %0, %1"), a + b);
    VECTOR(f32, IN_LDS("ds_min_f32 %0, %1"),
           a == b && std::signbit(b) ? b
           : a <= b || b != b        ? a
                                     : b);
    VECTOR(f32, IN_LDS("ds_cmpst_f32 %0, %1, %3"), a == b ? c : b);
}

int main()
{
    vector_integers();
    halves_and_fields();
    unfused_products();
    vector_floats();
    scalars();
    buffers();
    buffer_ends();
    loads_into_lds();
    scratch();
    lds();
}
