package flatdata

import "syscall"

func adviseHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) } // only a hint, so failure is harmless
