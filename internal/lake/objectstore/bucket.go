package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"

	"riffle/importer/connection"
)

// MaxConcurrentRequests is the maximum useful number of concurrent requests.
const MaxConcurrentRequests = 256

// Bucket is a store under a prefix on S3.
type Bucket struct {
	Endpoint string // empty for Amazon S3

	client       minio.Core
	name, prefix string
	clientErr    error // why the client could not be created; reported by the first request
}

func newBucket(address *connection.Address) *Bucket {
	b := &Bucket{name: address.Server(), prefix: address.Path()}
	client, err := address.NewS3ClientWithOptions(func(host string, options *minio.Options) {
		if transport, err := minio.DefaultTransport(options.Secure); err == nil {
			transport.MaxIdleConnsPerHost = MaxConcurrentRequests
			options.Transport = transport
		}
		if host == "s3.amazonaws.com" {
			return
		}
		b.Endpoint = "http://" + host
		if options.Secure {
			b.Endpoint = "https://" + host
		}
		if options.Region == "" && !strings.HasSuffix(host, ".amazonaws.com") {
			options.Region = "us-east-1" // the default of the AWS tools; looking up the region would cost a request
		}
	})
	b.client.Client, b.clientErr = client, address.WrapError(err)
	return b
}

func (b *Bucket) objectKey(name string) string { return path.Join(b.prefix, name) }

// Locate implements Store.
func (b *Bucket) Locate(name string) string { return "s3://" + path.Join(b.name, b.objectKey(name)) }

func (b *Bucket) wrapError(name string, err error) error {
	switch code := minio.ToErrorResponse(err).Code; {
	case err == nil:
		return nil
	case code == minio.NoSuchKey:
		err = fs.ErrNotExist
	case code == minio.InvalidRange, errors.Is(err, io.ErrUnexpectedEOF):
		err = errTruncated
	}
	return fmt.Errorf("%s: %w", b.Locate(name), err)
}

// Get implements Store.
func (b *Bucket) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	if b.clientErr != nil {
		return nil, b.clientErr
	}
	body, _, _, err := b.client.GetObject(ctx, b.name, b.objectKey(name), minio.GetObjectOptions{})
	return body, b.wrapError(name, err)
}

// ReadAt implements Store.
func (b *Bucket) ReadAt(ctx context.Context, name string, buffer []byte, offset int64) (Object, error) {
	if b.clientErr != nil {
		return Object{}, b.clientErr
	}
	var options minio.GetObjectOptions
	last := offset + int64(len(buffer)) - 1
	if err := options.SetRange(offset, last); err != nil {
		return Object{}, b.wrapError(name, err)
	}
	body, info, header, err := b.client.GetObject(ctx, b.name, b.objectKey(name), options)
	if err != nil {
		return Object{}, b.wrapError(name, err)
	}
	defer body.Close()
	object := Object{Name: name, Version: info.ETag}
	var from, to int64
	if _, err := fmt.Sscanf(header.Get("Content-Range"), "bytes %d-%d/%d", &from, &to, &object.Size); err != nil || from != offset {
		return Object{}, b.wrapError(name, fmt.Errorf("the response does not contain the range of bytes %d-%d", offset, last))
	}
	_, err = io.ReadFull(body, buffer)
	if errors.Is(err, io.EOF) {
		err = errTruncated
	}
	return object, b.wrapError(name, err)
}

// Put implements Store.
func (b *Bucket) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	if b.clientErr != nil {
		return b.clientErr
	}
	_, err := b.client.Client.PutObject(ctx, b.name, b.objectKey(name), content, size, minio.PutObjectOptions{})
	return b.wrapError(name, err)
}

// List implements Store.
func (b *Bucket) List(ctx context.Context, directory string) (objects []Object, err error) {
	if b.clientErr != nil {
		return nil, b.clientErr
	}
	prefix := strings.TrimPrefix(b.objectKey(directory)+"/", "/")
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return nil, b.wrapError(directory, object.Err)
		}
		if !strings.HasSuffix(object.Key, "/") {
			objects = append(objects, Object{path.Join(directory, strings.TrimPrefix(object.Key, prefix)), object.Size, object.ETag})
		}
	}
	return objects, ctx.Err()
}

// Remove implements Store.
func (b *Bucket) Remove(ctx context.Context, name string) error {
	if b.clientErr != nil {
		return b.clientErr
	}
	return b.wrapError(name, b.client.RemoveObject(ctx, b.name, b.objectKey(name), minio.RemoveObjectOptions{}))
}
