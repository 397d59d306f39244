package httpserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textdecode"
)

// apiRequest is the state of one HTTP request and its response. It reads one catalog, even if a newer generation is published meanwhile.
type apiRequest struct {
	*http.Request
	responseWriter http.ResponseWriter
	user           string
	query          url.Values

	liveCatalog   *catalog.LiveCatalog
	cachedCatalog *catalog.Catalog // nil until openCatalog
	heldSemaphore chan struct{}    // nil unless the request holds a slot of it
}

// openCatalog returns the catalog of the request, which stays open until release.
func (r *apiRequest) openCatalog() *catalog.Catalog {
	if r.cachedCatalog == nil {
		r.cachedCatalog = r.liveCatalog.Open()
		r.responseWriter.Header().Set("Riffle-Generation", strconv.Itoa(r.cachedCatalog.Generation().Number))
	}
	return r.cachedCatalog
}

// release closes the catalog and frees the semaphore slot. It is called before the response is sent, so that a slow
// client does not block other requests.
func (r *apiRequest) release() {
	if r.cachedCatalog != nil {
		_ = r.cachedCatalog.Close() // read-only, so no data can be lost
	}
	if r.heldSemaphore != nil {
		<-r.heldSemaphore
	}
	r.cachedCatalog, r.heldSemaphore = nil, nil
}

// runWithSemaphore acquires a slot of semaphore, which r holds until release, and calls handle. QueryTimeout applies to both.
func (r *apiRequest) runWithSemaphore(semaphore chan struct{}, handle func(*apiRequest) error) error {
	ctx, cancel := context.WithTimeout(r.Context(), QueryTimeout)
	defer cancel()
	select {
	case semaphore <- struct{}{}:
		r.heldSemaphore, r.Request = semaphore, r.WithContext(ctx)
		return handle(r)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *apiRequest) logAttributes() []any {
	return []any{"user", r.user, "from", r.RemoteAddr, "method", r.Method, "path", fmt.Sprintf("%.200s", r.URL.Path)}
}

// parseQuery parses the query string. It rejects a parameter that route does not declare, since a mistyped filter would
// otherwise be silently ignored.
func (r *apiRequest) parseQuery(route route) (err error) {
	if r.URL.RawQuery == "" || route.ignoresQuery {
		return nil
	}
	r.query, err = url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return statusErrorf(http.StatusBadRequest, "the query string is invalid: %v", err)
	}
	for name, values := range r.query {
		switch i := slices.IndexFunc(route.queryParameters, func(p queryParameter) bool { return p.name == name }); {
		case len(route.queryParameters) == 0:
			return statusErrorf(http.StatusBadRequest, "this path takes no parameters")
		case i < 0:
			names := sliceutil.Map(route.queryParameters, func(p queryParameter) string { return p.name })
			return statusErrorf(http.StatusBadRequest, "unknown parameter %.40q; expected one of %s", name, strings.Join(names, ", "))
		case len(values) > 1 && !route.queryParameters[i].isRepeatable:
			return statusErrorf(http.StatusBadRequest, "give %s only once", name)
		}
	}
	return nil
}

// readCapabilities returns the capabilities of the server's back end. It releases the catalog, since the request may then wait
// for a semaphore.
func (r *apiRequest) readCapabilities() catalog.Capabilities {
	defer r.release()
	return r.openCatalog().Backend.Info().Capabilities
}

// readBody returns the decompressed request body. To read more than smallBodyBytes, it acquires semaphore.
func (r *apiRequest) readBody(semaphore chan struct{}) ([]byte, error) {
	const smallBodyBytes = 1 << 20
	if r.ContentLength > MaxBodyBytes {
		return nil, convertBodyError(new(http.MaxBytesError))
	}
	body, err := http.MaxBytesReader(r.responseWriter, r.Body, MaxBodyBytes), error(nil)
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(body)
		if err != nil {
			return nil, convertBodyError(err)
		}
		body = http.MaxBytesReader(r.responseWriter, body, MaxBodyBytes)
	default:
		return nil, statusErrorf(http.StatusUnsupportedMediaType, "unsupported Content-Encoding %.40q; use gzip or identity", encoding)
	}
	var buffer bytes.Buffer
	size, err := buffer.ReadFrom(io.LimitReader(body, smallBodyBytes))
	err = convertBodyError(err)
	if err == nil && size == smallBodyBytes {
		err = r.runWithSemaphore(semaphore, func(*apiRequest) error {
			_, err := buffer.ReadFrom(body)
			return convertBodyError(err)
		})
	}
	return bytes.TrimSpace(textdecode.DecodeBytes(buffer.Bytes())), err
}

// convertBodyError converts err, from reading a request body, to an errorResponse. It returns nil for nil.
func convertBodyError(err error) error {
	switch _, isTooLarge := errors.AsType[*http.MaxBytesError](err); {
	case isTooLarge:
		return statusErrorf(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MiB, compressed or decompressed", MaxBodyBytes>>20)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return statusErrorf(http.StatusRequestTimeout, "the body took more than %s to arrive", TransferTimeout)
	case err != nil:
		return statusErrorf(http.StatusBadRequest, "the body cannot be read: %v", err)
	}
	return nil
}
