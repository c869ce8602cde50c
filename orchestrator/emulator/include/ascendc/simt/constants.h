// The constants of SIMT's maths library.
#pragma once

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_bit_cast(float, 0x7fffffff)
#define ASCRT_MIN_DENORM_F __FLT_DENORM_MIN__
#define ASCRT_MAX_NORMAL_F __FLT_MAX__
#define ASCRT_NORM_HUGE_F __FLT_MAX__
#define ASCRT_ZERO_F 0.0f
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ONE_F 1.0f
#define ASCRT_THIRD_F 0.333333333f
#define ASCRT_SQRT_HALF_F 0.707106781f
#define ASCRT_SQRT_TWO_F 1.414213562f
#define ASCRT_PI_F 3.141592654f
#define ASCRT_PIO2_F 1.570796327f
#define ASCRT_PIO4_F 0.785398163f
#define ASCRT_PIO8_F 0.392699082f
#define ASCRT_3PIO4_F 2.356194490f
#define ASCRT_2_OVER_PI_F 0.636619772f
#define ASCRT_SQRT_2_OVER_PI_F 0.797884561f
#define ASCRT_L2E_F 1.442695041f
#define ASCRT_L2T_F 3.321928095f
#define ASCRT_LG2_F 0.301029996f
#define ASCRT_LGE_F 0.434294482f
#define ASCRT_LN2_F 0.693147181f
#define ASCRT_LNT_F 2.302585093f
#define ASCRT_LNPI_F 1.144729886f
#define ASCRT_SQRT_HALF_HI_F ASCRT_SQRT_HALF_F
#define ASCRT_SQRT_HALF_LO_F 1.210161749e-8f
#define ASCRT_TWO_TO_M126_F 0x1p-126f
#define ASCRT_TWO_TO_23_F 0x1p23f
#define ASCRT_TWO_TO_24_F 0x1p24f
#define ASCRT_TWO_TO_31_F 0x1p31f
#define ASCRT_TWO_TO_32_F 0x1p32f
#define ASCRT_TWO_TO_126_F 0x1p126f

#define ASCRT_INF_FP16 __ushort_as_half(0x7c00)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3c00)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7fff)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(0x1)
#define ASCRT_ZERO_FP16 __ushort_as_half(0x0)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)

#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x1)
#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0x0)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
