//go:build linux || darwin

package store

import "golang.org/x/sys/unix"

func queryFreeSpace(dir string) (bytes int64, known bool) {
	var stat unix.Statfs_t
	// A file system without a size, such as an unlimited tmpfs, reports no blocks.
	if err := unix.Statfs(dir, &stat); err != nil || stat.Blocks == 0 {
		return 0, false
	}
	return int64(stat.Bavail * uint64(stat.Bsize)), true
}
