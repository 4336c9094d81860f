"""Only other kernels use this one. See cext/io/_link_labels.pxd."""
