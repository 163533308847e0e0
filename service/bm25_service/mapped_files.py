"""Map a file into memory without keeping a descriptor open.

Before Python 3.13, each `mmap.mmap` holds a descriptor for as long as it lives. A corpus with more files than
the process has descriptors could then be neither searched nor merged. The system itself needs none.
"""

import ctypes
import mmap
import os
import weakref
from ctypes import c_int, c_int64, c_size_t, c_void_p

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.argtypes = (c_void_p, c_size_t, c_int, c_int, c_int, c_int64)
_libc.mmap.restype = c_void_p
_libc.munmap.argtypes = (c_void_p, c_size_t)
_MAP_FAILED = c_void_p(-1).value


def map_file(descriptor: int, size: int) -> memoryview:
    """The file's bytes, read-only. They are unmapped once nothing refers to them."""
    address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, 0)
    if address == _MAP_FAILED:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    data = (ctypes.c_ubyte * size).from_address(address)
    unmap = weakref.finalize(data, _libc.munmap, address, size)
    unmap.atexit = False  # Another thread may still be reading when the process exits.
    return memoryview(data).toreadonly()
