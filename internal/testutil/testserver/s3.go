//go:build servers && unix

package testserver

import (
	"bytes"
	"fmt"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The credentials of the S3 server's only user, and its initial bucket.
const (
	S3Key    = "tester"
	S3Secret = "only-for-tests"
	S3Bucket = "lake"
)

// S3 is a running SeaweedFS server with the S3 API.
type S3 struct {
	*serverProcess
	Client *minio.Client
}

// StartS3 starts a server, which stops when the test ends.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	program := findProgramOrSkip(t, "weed")
	s := &S3{serverProcess: newServerProcess(t, "")}
	configPath := s.writeFile("s3.json", fmt.Sprintf(
		`{"identities":[{"name":"tester","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","List","Write"]}]}`, S3Key, S3Secret))
	args := []string{
		"server", "-dir=" + s.directory, "-ip=" + Host, "-s3", "-s3.config=" + configPath, "-s3.port.iceberg=0", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=1MiB",
		"-filer.localSocket=" + filepath.Join(s.directory, "filer.sock"), "-s3.localSocket=" + filepath.Join(s.directory, "s3.sock"),
	}
	ports := findFreePorts(t, 8)
	for i, component := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", component, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", component, ports[2*i+1]))
	}
	var err error
	s.Port = ports[0]
	s.Client, err = minio.New(s.Address(), &minio.Options{Creds: credentials.NewStaticV4(S3Key, S3Secret, ""), Region: "us-east-1", MaxRetries: 1})
	requireNoError(t, err)
	s.startProcess(program, args, syscall.SIGKILL, func() bool {
		_ = s.Client.MakeBucket(t.Context(), S3Bucket, minio.MakeBucketOptions{}) // an earlier attempt may have created it
		return s.tryPutObject("_ready", []byte("yes")) == nil
	})
	return s
}

// Environment returns the AWS environment variables for connecting to the server.
func (s *S3) Environment() map[string]string {
	return map[string]string{"AWS_ENDPOINT_URL": "http://" + s.Address(), "AWS_ACCESS_KEY_ID": S3Key, "AWS_SECRET_ACCESS_KEY": S3Secret}
}

// PutObject stores an object in the bucket.
func (s *S3) PutObject(key string, content []byte) {
	s.t.Helper()
	requireNoError(s.t, s.tryPutObject(key, content))
}

func (s *S3) tryPutObject(key string, content []byte) error {
	_, err := s.Client.PutObject(s.t.Context(), S3Bucket, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
	return err
}
