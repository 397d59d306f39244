package httpserver

import (
	"net/http"
	"strconv"

	"riffle/internal/report"
)

func writeJSON[T any](r *apiRequest, value T) error {
	return writeJSONWithStatus(r, http.StatusOK, value)
}

func writeJSONWithStatus[T any](r *apiRequest, status int, value T) error {
	return report.WriteJSON(jsonResponseWriter{r, status}, value, false)
}

// jsonResponseWriter sends its one Write as the complete response. report.WriteJSON writes once, and only if encoding succeeds.
type jsonResponseWriter struct {
	*apiRequest
	status int
}

func (w jsonResponseWriter) Write(body []byte) (int, error) {
	w.release()
	header := w.responseWriter.Header()
	header.Set("Content-Type", "application/json")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	w.responseWriter.WriteHeader(w.status)
	_, _ = w.responseWriter.Write(body) // fails only if the client has disconnected
	return len(body), nil
}
