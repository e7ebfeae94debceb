# What the names of c_types.py mean to the compiler.
ctypedef unsigned long long Mask
ctypedef long long Int
ctypedef bint Flag
ctypedef Mask BySeat[4]
ctypedef object Object
ctypedef Int ByCard[42]
ctypedef Mask FewMasks[16]
ctypedef Mask ManyMasks[4096]
