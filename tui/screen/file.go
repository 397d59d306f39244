package screen

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
)

// CreateNumberedFile creates the file stem+extension, or if that exists, the first free one of stem-2, stem-3 and so on.
// It never overwrites a file.
func CreateNumberedFile(stem, extension string) (*os.File, error) {
	for name, number := stem, 2; ; name, number = stem+"-"+strconv.Itoa(number), number+1 {
		file, err := os.OpenFile(name+extension, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}
