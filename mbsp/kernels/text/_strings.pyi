import numpy as np
from numpy.typing import NDArray

def intern(
    chars: NDArray[np.uint32], starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.uint32], NDArray[np.int32]]:
    """Number the distinct spans by first appearance; return each span's code, and their chars and offsets."""

def hash_strings(chars: NDArray[np.uint32], offsets: NDArray[np.int32]) -> NDArray[np.uint64]:
    """Return each string's 64-bit hash. Model files depend on this function."""
