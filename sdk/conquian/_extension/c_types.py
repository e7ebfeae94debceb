"""The types that become C types when the engine is compiled. `c_types.pxi` defines them for C.

A number that has none of these types is a Python object, and so is a literal above 32 bits: give
it a name with `cython.declare`. C does not check an index into `BySeat`, so check seats on entry.
"""

from typing import Any

Mask = int  # 64 bits, unsigned
Int = int
Flag = bool
BySeat = list[int]  # always four masks
Object: Any = object  # a reference that needs no lookup by name
# C fills these with zeros when their object is made. Plain Python must do so itself.
ByCard = list[int]  # 42: `number_of` gives 0 to 41, whatever the mask
FewMasks = list[int]  # 16
ManyMasks = list[int]  # 4096
