"""Only other kernels use this one. See cext/cascade/_relations.pxd."""
