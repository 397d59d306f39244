package httpserver

import "time"

// maxHealthyEventAge is how long events may wait before the status is "behind". It is longer than an import holds the store's lock.
const maxHealthyEventAge = 5 * time.Minute

// healthResponse is the body of /healthz. It requires no token, so it reveals nothing about the catalog's content.
type healthResponse struct {
	Status               string    `json:"status"`
	Generation           int       `json:"generation"`
	NewestSourceTime     time.Time `json:"newest,omitzero"`
	OldestSourceTime     time.Time `json:"oldest,omitzero"`
	NewestAgeSeconds     *int      `json:"age_seconds"`
	OldestAgeSeconds     *int      `json:"oldest_age_seconds"`
	EventsWaitingSeconds int       `json:"events_waiting_seconds"`
}

func (h *apiHandler) getHealth(r *apiRequest) error {
	c, now := r.openCatalog(), h.Now()
	secondsSince := func(t time.Time) int { return max(0, int(now.Sub(t).Seconds())) }
	response := healthResponse{Status: "ok", Generation: c.Generation().Number}
	response.OldestSourceTime, response.NewestSourceTime = c.ComputeSnapshotTimeRange()
	if !response.NewestSourceTime.IsZero() {
		response.NewestAgeSeconds, response.OldestAgeSeconds = new(secondsSince(response.NewestSourceTime)), new(secondsSince(response.OldestSourceTime))
	}
	if h.EventReceiver != nil {
		if arrivalTime := h.EventReceiver.OldestPendingTime(); !arrivalTime.IsZero() {
			response.EventsWaitingSeconds = secondsSince(arrivalTime)
		}
	}
	if response.EventsWaitingSeconds > int(maxHealthyEventAge.Seconds()) || h.LiveCatalog.IsStale() {
		response.Status = "behind"
	}
	return writeJSON(r, response)
}
