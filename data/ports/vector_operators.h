// Arithmetic on CUDA's vector types, in place of the samples' helper_math.h, which toolkits no longer ship.
#pragma once

#include <cuda_runtime.h>
#include <math.h>

typedef unsigned int uint;
typedef unsigned short ushort;

#define VECTOR_FUNCTION inline __host__ __device__
// Each calls `each` for the components of a vector, with commas between.
#define VECTOR_PARTS_2(each, with) each(x, with), each(y, with)
#define VECTOR_PARTS_3(each, with) VECTOR_PARTS_2(each, with), each(z, with)
#define VECTOR_PARTS_4(each, with) VECTOR_PARTS_3(each, with), each(w, with)
#define VECTOR_SIZES(define, scalar) define(scalar, 2) define(scalar, 3) define(scalar, 4)
#define VECTOR_TYPES(define) VECTOR_SIZES(define, float) VECTOR_SIZES(define, int) VECTOR_SIZES(define, uint)

#define VECTOR_SAME(part, value) value
#define VECTOR_CAST(part, scalar) scalar(a.part)
#define VECTOR_BOTH(part, op) a.part op b.part
#define VECTOR_LEFT(part, op) a.part op b
#define VECTOR_RIGHT(part, op) a op b.part
#define VECTOR_CALL(part, function) function(a.part)
#define VECTOR_CALL_BOTH(part, function) function(a.part, b.part)

#define VECTOR_OPERATOR(scalar, size, op) \
  VECTOR_FUNCTION scalar##size operator op(scalar##size a, scalar##size b) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_BOTH, op)); \
  } \
  VECTOR_FUNCTION scalar##size operator op(scalar##size a, scalar b) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_LEFT, op)); \
  } \
  VECTOR_FUNCTION scalar##size operator op(scalar a, scalar##size b) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_RIGHT, op)); \
  } \
  VECTOR_FUNCTION void operator op## = (scalar##size & a, scalar##size b) { a = a op b; } \
  VECTOR_FUNCTION void operator op## = (scalar##size & a, scalar b) { a = a op b; }
#define VECTOR_ARITHMETIC(scalar, size) \
  VECTOR_FUNCTION scalar##size make_##scalar##size(scalar a) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_SAME, a)); \
  } \
  VECTOR_OPERATOR(scalar, size, +) VECTOR_OPERATOR(scalar, size, -) VECTOR_OPERATOR(scalar, size, *)
#define VECTOR_DIVISION(scalar, size) VECTOR_OPERATOR(scalar, size, /)
#define VECTOR_NEGATION(scalar, size) \
  VECTOR_FUNCTION scalar##size operator-(scalar##size a) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_CALL, -)); \
  }
VECTOR_TYPES(VECTOR_ARITHMETIC)
VECTOR_SIZES(VECTOR_DIVISION, float)
VECTOR_SIZES(VECTOR_NEGATION, float)
VECTOR_SIZES(VECTOR_NEGATION, int)

#define VECTOR_CONVERSION(to, from, size) \
  VECTOR_FUNCTION to##size make_##to##size(from##size a) { \
    return make_##to##size(VECTOR_PARTS_##size(VECTOR_CAST, to)); \
  }
#define VECTOR_CONVERSIONS(unused, size) \
  VECTOR_CONVERSION(float, int, size) \
  VECTOR_CONVERSION(float, uint, size) \
  VECTOR_CONVERSION(int, float, size) VECTOR_CONVERSION(int, uint, size) VECTOR_CONVERSION(uint, int, size)
#define VECTOR_RESIZING(scalar) \
  VECTOR_FUNCTION scalar##2 make_##scalar##2(scalar##3 a) { return make_##scalar##2(a.x, a.y); } \
  VECTOR_FUNCTION scalar##3 make_##scalar##3(scalar##4 a) { return make_##scalar##3(a.x, a.y, a.z); } \
  VECTOR_FUNCTION scalar##3 make_##scalar##3(scalar##2 a, scalar z = 0) { \
    return make_##scalar##3(a.x, a.y, z); \
  } \
  VECTOR_FUNCTION scalar##4 make_##scalar##4(scalar##3 a, scalar w = 0) { \
    return make_##scalar##4(a.x, a.y, a.z, w); \
  }
VECTOR_SIZES(VECTOR_CONVERSIONS, float)
VECTOR_RESIZING(float)
VECTOR_RESIZING(int)
VECTOR_RESIZING(uint)

//: fminf fmaxf floorf fabs fmodf
#define VECTOR_OF_ONE(size, function) \
  VECTOR_FUNCTION float##size function(float##size a) { \
    return make_float##size(VECTOR_PARTS_##size(VECTOR_CALL, function)); \
  }
#define VECTOR_OF_TWO(size, function) \
  VECTOR_FUNCTION float##size function(float##size a, float##size b) { \
    return make_float##size(VECTOR_PARTS_##size(VECTOR_CALL_BOTH, function)); \
  }
#define VECTOR_MATH(scalar, size) \
  VECTOR_OF_ONE(size, floorf) \
  VECTOR_OF_ONE(size, fabs) VECTOR_OF_TWO(size, fminf) VECTOR_OF_TWO(size, fmaxf) VECTOR_OF_TWO(size, fmodf)
VECTOR_SIZES(VECTOR_MATH, float)

//: min max
#ifndef __CUDACC__
inline int(min)(int a, int b) { return a < b ? a : b; }
inline int(max)(int a, int b) { return a > b ? a : b; }
#endif
#define VECTOR_PICK(part, op) (a.part op b.part ? a.part : b.part)
#define VECTOR_EXTREMES(scalar, size) \
  VECTOR_FUNCTION scalar##size(min)(scalar##size a, scalar##size b) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_PICK, <)); \
  } \
  VECTOR_FUNCTION scalar##size(max)(scalar##size a, scalar##size b) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_PICK, >)); \
  }
VECTOR_SIZES(VECTOR_EXTREMES, int)
VECTOR_SIZES(VECTOR_EXTREMES, uint)

//: dot
#define VECTOR_DOT(scalar) \
  VECTOR_FUNCTION scalar dot(scalar##2 a, scalar##2 b) { return a.x * b.x + a.y * b.y; } \
  VECTOR_FUNCTION scalar dot(scalar##3 a, scalar##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; } \
  VECTOR_FUNCTION scalar dot(scalar##4 a, scalar##4 b) { \
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; \
  }
VECTOR_DOT(float)
VECTOR_DOT(int)
VECTOR_DOT(uint)

//: length normalize
#ifndef __CUDACC__
inline float rsqrtf(float a) { return 1 / sqrtf(a); }
#endif
#define VECTOR_LENGTH(scalar, size) \
  VECTOR_FUNCTION float length(float##size a) { return sqrtf(dot(a, a)); } \
  VECTOR_FUNCTION float##size normalize(float##size a) { return a * rsqrtf(dot(a, a)); }
VECTOR_SIZES(VECTOR_LENGTH, float)

//: cross
VECTOR_FUNCTION float3 cross(float3 a, float3 b) {
  return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

//: reflect
VECTOR_FUNCTION float3 reflect(float3 ray, float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }

//: lerp
#define VECTOR_LERP(scalar, size) \
  VECTOR_FUNCTION float##size lerp(float##size a, float##size b, float t) { return a + t * (b - a); }
#if __cplusplus < 202002L
VECTOR_LERP(float, )
#endif
VECTOR_SIZES(VECTOR_LERP, float)

//: clamp
VECTOR_FUNCTION float clamp(float a, float low, float high) { return fmaxf(low, fminf(a, high)); }
VECTOR_FUNCTION int clamp(int a, int low, int high) { return a > high ? high : a < low ? low : a; }
VECTOR_FUNCTION uint clamp(uint a, uint low, uint high) { return a > high ? high : a < low ? low : a; }
#define VECTOR_CLAMPED(part, unused) clamp(a.part, low.part, high.part)
#define VECTOR_CLAMP(scalar, size) \
  VECTOR_FUNCTION scalar##size clamp(scalar##size a, scalar##size low, scalar##size high) { \
    return make_##scalar##size(VECTOR_PARTS_##size(VECTOR_CLAMPED, )); \
  } \
  VECTOR_FUNCTION scalar##size clamp(scalar##size a, scalar low, scalar high) { \
    return clamp(a, make_##scalar##size(low), make_##scalar##size(high)); \
  }
VECTOR_TYPES(VECTOR_CLAMP)

//: fracf
#define VECTOR_FRACTION(scalar, size) \
  VECTOR_FUNCTION float##size fracf(float##size a) { return a - floorf(a); }
VECTOR_FRACTION(float, )
VECTOR_SIZES(VECTOR_FRACTION, float)
