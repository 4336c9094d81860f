"""The step of a learned stage, and the kernels of what can be laid over one."""
