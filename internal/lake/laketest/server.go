package laketest

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"
)

// NewS3Handler returns a read-only handler that serves the subdirectories of root as public S3 buckets. It delays each
// response by delay.
func NewS3Handler(root string, delay time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		name := filepath.Join(root, filepath.FromSlash(path.Clean("/"+r.URL.Path)))
		info, err := os.Stat(name)
		if err != nil {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, info.ModTime().UnixNano()))
		http.ServeFile(w, r, name)
	})
}

// FormatBucketURL returns the s3:// URL of a bucket that such a handler serves at endpoint.
func FormatBucketURL(endpoint, bucket string) string {
	return "s3://" + bucket + "?credentials=none&region=us-east-1&endpoint=" + endpoint
}
