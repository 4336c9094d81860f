"""Only other kernels use this one. See cext/text/_names.pxd."""
