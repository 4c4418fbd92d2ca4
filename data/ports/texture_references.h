// CUDA 12 removed texture and surface references. These classes keep their names and behaviour, on top of
// texture and surface objects. Write TEXTURE_REFERENCE before the definition of each.
#pragma once

#if !defined(__CUDACC__) || __CUDACC_VER_MAJOR__ < 12
#define TEXTURE_REFERENCE static
#else
#define TEXTURE_REFERENCE static __constant__

#include <stdlib.h>

extern "C++" {
// Kernels that are already queued keep the object that they were launched with.
template <class Reference>
cudaError_t send_texture_handle(const Reference& reference, unsigned long long handle) {
  cudaError_t status = cudaDeviceSynchronize();
  if (status == cudaSuccess) status = cudaMemcpyToSymbol(reference, &handle, sizeof handle);
  return status == cudaSuccess ? cudaDeviceSynchronize() : status;
}

// The functions take a reference or its address.
template <class Reference>
struct texture_argument {
  static const Reference& get(const Reference& reference) { return reference; }
};

template <class Reference>
struct texture_argument<Reference*> {
  static const Reference& get(const Reference* reference) { return *reference; }
};

//: texture
template <class Texel, int Shape = cudaTextureType1D, cudaTextureReadMode ReadMode = cudaReadModeElementType>
struct texture {
  struct Binding {
    cudaResourceDesc resource;
    cudaTextureObject_t object;
    int device;
    Binding* next;
  };

  // What the host knows of a reference.
  struct State {
    cudaTextureDesc modes;
    cudaChannelFormatDesc format;
    Binding* bindings;
  };

  // The settings hold nothing. They lie at the start of their reference, and so find it by their own address.
  template <class Value, Value cudaTextureDesc::* Field>
  struct Setting {
    operator Value() const { return owner(this).state().modes.*Field; }
    void operator=(Value value) const { owner(this).set(owner(this).state().modes.*Field, value); }
    void operator=(const Setting& other) const { *this = Value(other); }
  };

  struct AddressMode {
    const texture& reference;
    int axis;
    operator cudaTextureAddressMode() const { return reference.state().modes.addressMode[axis]; }
    cudaTextureAddressMode operator=(cudaTextureAddressMode mode) const {
      reference.set(reference.state().modes.addressMode[axis], mode);
      return mode;
    }
  };

  struct AddressModes {
    AddressMode operator[](int axis) const { return AddressMode{owner(this), axis}; }
  };

  struct Format {
    operator const cudaChannelFormatDesc&() const { return owner(this).state().format; }
    cudaChannelFormatDesc* operator&() const { return &owner(this).state().format; }
    void operator=(const cudaChannelFormatDesc& format) const { owner(this).state().format = format; }
    void operator=(const Format& other) const { *this = *&other; }
  };

  union {
    cudaTextureObject_t object;
    mutable State* on_host;
    Setting<int, &cudaTextureDesc::normalizedCoords> normalized;
    Setting<int, &cudaTextureDesc::sRGB> sRGB;
    Setting<cudaTextureFilterMode, &cudaTextureDesc::filterMode> filterMode;
    AddressModes addressMode;
    Format channelDesc;
  };

  static const texture& owner(const void* setting) { return *static_cast<const texture*>(setting); }

  State& state() const {
    if (on_host) return *on_host;
    on_host = static_cast<State*>(calloc(1, sizeof(State)));
    // A reference clamps by default, where an empty description would wrap.
    for (int axis = 0; axis < 3; ++axis) on_host->modes.addressMode[axis] = cudaAddressModeClamp;
    on_host->modes.readMode = ReadMode;
    on_host->format = cudaCreateChannelDesc<Texel>();
    return *on_host;
  }

  // An object's modes are fixed when it is made, but a reference's could change after it was bound.
  template <class Value>
  void set(Value& field, Value value) const {
    if (field == value) return;
    field = value;
    int current = 0;
    for (Binding* binding = state().bindings; binding; binding = binding->next) {
      if (!binding->object || cudaGetDevice(&current) != cudaSuccess) continue;
      cudaSetDevice(binding->device);
      bind(binding->resource);
      cudaSetDevice(current);
    }
  }

  Binding& binding() const {
    int device = 0;
    cudaGetDevice(&device);
    Binding** place = &state().bindings;
    while (*place && (*place)->device != device) place = &(*place)->next;
    if (!*place) (*place = static_cast<Binding*>(calloc(1, sizeof(Binding))))->device = device;
    return **place;
  }

  cudaError_t replace(cudaTextureObject_t made) const {
    const cudaError_t status = send_texture_handle(*this, made);
    if (binding().object) cudaDestroyTextureObject(binding().object);
    binding().object = made;
    return status;
  }

  cudaError_t bind(cudaResourceDesc resource) const {
    cudaTextureDesc modes = state().modes;
    if (resource.resType == cudaResourceTypeLinear) {
      modes.filterMode = cudaFilterModePoint;
      modes.normalizedCoords = 0;
    }
    cudaTextureObject_t made = 0;
    const cudaError_t status = cudaCreateTextureObject(&made, &resource, &modes, 0);
    if (status != cudaSuccess) return status;
    binding().resource = resource;
    return replace(made);
  }
};

//: fetched_texel
// Normalised reads give floats, whatever the texels are.
template <class Texel, cudaTextureReadMode ReadMode>
struct fetched_texel {
  typedef Texel type;
};

template <class Texel>
struct fetched_texel<Texel, cudaReadModeNormalizedFloat> {
  static float like(...);
  static float1 like(char1), like(uchar1), like(short1), like(ushort1);
  static float2 like(char2), like(uchar2), like(short2), like(ushort2);
  static float4 like(char4), like(uchar4), like(short4), like(ushort4);
  typedef decltype(like(Texel())) type;
};

//: aligned_for_texture
// An object needs aligned memory. As before, the caller is told how many bytes to add to each fetch.
inline char* aligned_for_texture(const void* memory, size_t* offset) {
  int device = 0, alignment = 1;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&alignment, cudaDevAttrTextureAlignment, device);
  const size_t before = offset ? reinterpret_cast<size_t>(memory) % alignment : 0;
  if (offset) *offset = before;
  return static_cast<char*>(const_cast<void*>(memory)) - before;
}

//: cudaBindTexture
template <class Reference>
cudaError_t cudaBindTexture(size_t* offset, const Reference& reference, const void* memory,
                            const cudaChannelFormatDesc& format, size_t bytes = 0xffffffffu) {
  if (bytes == 0) return texture_argument<Reference>::get(reference).replace(0);
  int device = 0;
  size_t most_texels = 0;
  cudaGetDevice(&device);
  cudaDeviceGetTexture1DLinearMaxWidth(&most_texels, &format, device);
  cudaResourceDesc resource = cudaResourceDesc();
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = aligned_for_texture(memory, offset);
  resource.res.linear.desc = format;
  // The default size means as much as there can be.
  resource.res.linear.sizeInBytes = bytes == 0xffffffffu
                                        ? most_texels * ((format.x + format.y + format.z + format.w) / 8)
                                        : bytes + (offset ? *offset : 0);
  return texture_argument<Reference>::get(reference).bind(resource);
}

template <class Reference>
cudaError_t cudaBindTexture(size_t* offset, const Reference* reference, const void* memory,
                            const cudaChannelFormatDesc* format, size_t bytes = 0xffffffffu) {
  return cudaBindTexture(offset, *reference, memory, *format, bytes);
}

template <class Reference>
cudaError_t cudaBindTexture(size_t* offset, const Reference& reference, const void* memory,
                            size_t bytes = 0xffffffffu) {
  return cudaBindTexture(offset, reference, memory, reference.state().format, bytes);
}

//: cudaBindTexture2D
template <class Reference>
cudaError_t cudaBindTexture2D(size_t* offset, const Reference& reference, const void* memory,
                              const cudaChannelFormatDesc& format, size_t width, size_t height,
                              size_t pitch) {
  cudaResourceDesc resource = cudaResourceDesc();
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D.devPtr = aligned_for_texture(memory, offset);
  resource.res.pitch2D.desc = format;
  resource.res.pitch2D.width =
      width + (offset ? *offset * 8 / (format.x + format.y + format.z + format.w) : 0);
  resource.res.pitch2D.height = height;
  resource.res.pitch2D.pitchInBytes = pitch;
  return reference.bind(resource);
}

template <class Reference>
cudaError_t cudaBindTexture2D(size_t* offset, const Reference* reference, const void* memory,
                              const cudaChannelFormatDesc* format, size_t width, size_t height,
                              size_t pitch) {
  return cudaBindTexture2D(offset, *reference, memory, *format, width, height, pitch);
}

template <class Reference>
cudaError_t cudaBindTexture2D(size_t* offset, const Reference& reference, const void* memory, size_t width,
                              size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, reference, memory, reference.state().format, width, height, pitch);
}

//: cudaBindTextureToArray
// The array knows its own format.
template <class Reference, class... Format>
cudaError_t cudaBindTextureToArray(const Reference& reference, cudaArray_const_t array, const Format&...) {
  cudaResourceDesc resource = cudaResourceDesc();
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return texture_argument<Reference>::get(reference).bind(resource);
}

//: cudaUnbindTexture
template <class Reference>
cudaError_t cudaUnbindTexture(const Reference& reference) {
  return texture_argument<Reference>::get(reference).replace(0);
}

//: tex1Dfetch
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type tex1Dfetch(
    const texture<Texel, cudaTextureType1D, ReadMode>& from, int at_x) {
  return tex1Dfetch<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x);
}

//: tex1D
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type tex1D(
    const texture<Texel, cudaTextureType1D, ReadMode>& from, float at_x) {
  return tex1D<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x);
}

//: tex2D
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type tex2D(
    const texture<Texel, cudaTextureType2D, ReadMode>& from, float at_x, float at_y) {
  return tex2D<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x, at_y);
}

//: tex3D
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type tex3D(
    const texture<Texel, cudaTextureType3D, ReadMode>& from, float at_x, float at_y, float at_z) {
  return tex3D<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x, at_y, at_z);
}

//: tex1DLayered
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type tex1DLayered(
    const texture<Texel, cudaTextureType1DLayered, ReadMode>& from, float at_x, int layer) {
  return tex1DLayered<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x, layer);
}

//: tex2DLayered
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type tex2DLayered(
    const texture<Texel, cudaTextureType2DLayered, ReadMode>& from, float at_x, float at_y, int layer) {
  return tex2DLayered<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x, at_y, layer);
}

//: texCubemap
template <class Texel, cudaTextureReadMode ReadMode>
__device__ typename fetched_texel<Texel, ReadMode>::type texCubemap(
    const texture<Texel, cudaTextureTypeCubemap, ReadMode>& from, float at_x, float at_y, float at_z) {
  return texCubemap<typename fetched_texel<Texel, ReadMode>::type>(from.object, at_x, at_y, at_z);
}

//: cudaBindSurfaceToArray surf1Dread surf1Dwrite surf2Dread surf2Dwrite surf3Dread surf3Dwrite
//: surf2DLayeredread surf2DLayeredwrite
template <class Texel, int Shape = 1>
struct surface {
  mutable cudaSurfaceObject_t object;
  __device__ operator cudaSurfaceObject_t() const { return object; }

  cudaError_t replace(cudaSurfaceObject_t made) const {
    int device = 0;
    cudaGetDevice(&device);
    const cudaError_t status = send_texture_handle(*this, made);
    // The host's copy remembers the object of the first GPU, which is the only one that most programs use.
    if (device == 0 && object) cudaDestroySurfaceObject(object);
    if (device == 0) object = made;
    return status;
  }
};

template <class Reference, class... Format>
cudaError_t cudaBindSurfaceToArray(const Reference& reference, cudaArray_const_t array, const Format&...) {
  cudaResourceDesc resource = cudaResourceDesc();
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = const_cast<cudaArray_t>(array);
  cudaSurfaceObject_t made = 0;
  const cudaError_t status = cudaCreateSurfaceObject(&made, &resource);
  return status == cudaSuccess ? texture_argument<Reference>::get(reference).replace(made) : status;
}

//:
}
#endif
