package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// preallocateFile reserves disk blocks for the first size bytes of the sparse file at path.
func preallocateFile(path string, size int64) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	for {
		err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, min(size, 2*maxValueLogBytes))
		if errors.Is(err, unix.EOPNOTSUPP) {
			return nil
		} else if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// prefaultPages faults in the last two thirds of the first size bytes of the file at path, from the end backwards.
// Allocating pages is most of the cost of writing, and this moves part of it to another processor.
func prefaultPages(path string, size int64) {
	const step = 8 << 20
	file, err := os.Open(path)
	if err != nil {
		return // this is only an optimization
	}
	defer file.Close()
	for offset := (size/step - 1) * step; offset > size/3; offset -= step {
		if memory, err := unix.Mmap(int(file.Fd()), offset, step, unix.PROT_READ, unix.MAP_SHARED); err == nil {
			_, _ = unix.Madvise(memory, unix.MADV_POPULATE_READ), unix.Munmap(memory)
		}
	}
}
