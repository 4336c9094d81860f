"""Only other kernels call this one: see cext/knn/_fields.pxd."""
