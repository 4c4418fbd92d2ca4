// CUDA 13 took some fields out of cudaDeviceProp. They are still there as attributes of the device.
#pragma once

#include <cuda_runtime_api.h>

// The properties do not say which device they describe, so it is found by its place on the bus.
static inline int device_attribute(const struct cudaDeviceProp* properties, enum cudaDeviceAttr attribute) {
  int count = 0, device, value = 0;
  cudaGetDeviceCount(&count);
  for (device = 0; device < count; ++device) {
    int domain = 0, bus = 0, slot = 0;
    cudaDeviceGetAttribute(&domain, cudaDevAttrPciDomainId, device);
    cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, device);
    cudaDeviceGetAttribute(&slot, cudaDevAttrPciDeviceId, device);
    if (domain == properties->pciDomainID && bus == properties->pciBusID && slot == properties->pciDeviceID)
      cudaDeviceGetAttribute(&value, attribute, device);
  }
  return value;
}
