package httpserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
)

// errorResponse is an error with its HTTP status, in the form of its response body.
type errorResponse struct {
	status     int
	Message    string            `json:"error"`
	Candidates []catalog.Summary `json:"candidates,omitempty"`
}

func (r *errorResponse) Error() string { return r.Message }

// statusErrorf returns an error whose message is sent to the client with status.
func statusErrorf(status int, format string, args ...any) error {
	return &errorResponse{status: status, Message: fmt.Sprintf(format, args...)}
}

// writeError logs err, and sends the response that corresponds to it.
func (h *apiHandler) writeError(r *apiRequest, err error) {
	// An internal error may contain the server's paths, so its message goes only to the log.
	response, level := &errorResponse{status: http.StatusInternalServerError, Message: catalog.InternalErrorMessage}, slog.LevelInfo
	statusErr, hasStatus := errors.AsType[*errorResponse](err)
	_, isUnsupported := errors.AsType[*catalog.UnsupportedError](err)
	_, isInvalid := errors.AsType[*catalog.RequestError](err)
	refErr, isUnresolved := errors.AsType[*catalog.RefError](err)
	switch {
	case hasStatus:
		response = statusErr
	case isUnsupported:
		response.status, response.Message = http.StatusNotImplemented, err.Error()
	case isInvalid:
		response.status, response.Message = http.StatusBadRequest, err.Error()
	case isUnresolved:
		response.status, response.Message, response.Candidates = http.StatusNotFound, err.Error(), refErr.Candidates
		if refErr.IsAmbiguous {
			response.status = http.StatusConflict
		}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		response.status, response.Message = http.StatusServiceUnavailable, fmt.Sprintf("the server is too busy to respond within %s; try again", QueryTimeout)
	case errors.Is(err, catalog.ErrLake):
		response.status, response.Message, level = http.StatusBadGateway, catalog.SanitizeError(err).Error(), slog.LevelError
	case errors.Is(err, ingest.ErrBacklogFull):
		response.status, response.Message, level = http.StatusServiceUnavailable, err.Error()+"; try again", slog.LevelError
	default:
		level = slog.LevelError
	}
	if response.status == http.StatusServiceUnavailable {
		r.responseWriter.Header().Set("Retry-After", "5")
	}
	h.Logger.Log(context.Background(), level, "http request rejected", append(r.logAttributes(), "status", response.status, "why", fmt.Sprintf("%.500s", err))...)
	_ = writeJSONWithStatus(r, response.status, response) // encoding an errorResponse cannot fail
}
