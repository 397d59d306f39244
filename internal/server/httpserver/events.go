package httpserver

import (
	"bytes"
	"encoding/json"
	"net/http"
	"time"
)

// EventReceiver stores OpenLineage events.
type EventReceiver interface {
	// Receive stores the valid events. rejections has an entry for each event, which is nil if it was accepted.
	Receive(events [][]byte, now time.Time) (rejections []error, err error)
	// OldestPendingTime returns the arrival time of the oldest event that is not yet compacted, or zero if there is none.
	OldestPendingTime() time.Time
}

// eventsResponse is the response to one event or a batch, in the form that the OpenLineage API specifies.
type eventsResponse struct {
	Status  string `json:"status"`
	Summary struct {
		ReceivedCount   int `json:"received"`
		SuccessfulCount int `json:"successful"`
		FailedCount     int `json:"failed"`
	} `json:"summary"`
	FailedEvents []failedEvent `json:"failed_events"`
}

type failedEvent struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

const maxBatchEvents = 100_000

func (h *apiHandler) receiveEvents(r *apiRequest) error {
	if h.EventReceiver == nil {
		return statusErrorf(http.StatusNotImplemented, "this server does not accept events: %s", h.NoEventsReason)
	}
	body, err := r.readBody(h.uploadSemaphore)
	if err != nil {
		return err
	}
	events, err := splitEvents(body)
	if err != nil {
		return err
	}
	rejections, err := h.EventReceiver.Receive(events, h.Now())
	if err != nil {
		return err
	}
	response := eventsResponse{Status: "success", FailedEvents: []failedEvent{}}
	for i, rejection := range rejections {
		if rejection != nil {
			response.Status, response.FailedEvents = "partial_success", append(response.FailedEvents, failedEvent{i, rejection.Error()})
		}
	}
	summary := &response.Summary
	summary.ReceivedCount, summary.SuccessfulCount, summary.FailedCount = len(events), len(events)-len(response.FailedEvents), len(response.FailedEvents)
	switch {
	case summary.FailedCount == 0:
	case summary.ReceivedCount == 1:
		return statusErrorf(http.StatusBadRequest, "not a valid event: %v", rejections[0])
	case summary.SuccessfulCount == 0:
		return statusErrorf(http.StatusBadRequest, "none of the %d events is valid; the first: %v", summary.ReceivedCount, rejections[0])
	default:
		h.Logger.Warn("events rejected", append(r.logAttributes(), "count", summary.FailedCount, "first", response.FailedEvents[0].Reason)...)
	}
	return writeJSON(r, response)
}

// splitEvents returns the elements of body if it is a JSON array, and otherwise body as the only event.
func splitEvents(body []byte) (events [][]byte, err error) {
	if !bytes.HasPrefix(body, []byte("[")) {
		return [][]byte{body}, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var event json.RawMessage
		err = decoder.Decode(&event)
		events = append(events, event)
		if len(events) > maxBatchEvents {
			return nil, statusErrorf(http.StatusRequestEntityTooLarge, "a batch holds at most %d events", maxBatchEvents)
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if err != nil || decoder.InputOffset() < int64(len(body)) {
		return nil, statusErrorf(http.StatusBadRequest, "the batch is not a valid JSON array: it is malformed or truncated near byte %d", decoder.InputOffset())
	}
	return events, nil
}
