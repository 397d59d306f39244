//go:build !linux

package flatdata

func adviseHugePages([]byte) {}
