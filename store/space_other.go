//go:build !linux && !darwin

package store

// queryFreeSpace is not needed here: Windows allocates a file's blocks when its size is set, so a full disk is an ordinary
// error.
func queryFreeSpace(string) (bytes int64, known bool) { return 0, false }
