//go:build unix

package harness

import "time"

// ScreenTiming is the time from a key until a screen shows its result or a progress indicator.
type ScreenTiming struct {
	Name    string
	Latency time.Duration
}

// TimeScreens opens each screen in a new explorer. Screens that look downstream start from the page of sourceID, and those that look
// upstream from the page of sinkID.
func TimeScreens(binary, storeDir, sourceID, sinkID string) (timings []ScreenTiming) {
	const responseTimeout = 3 * time.Second
	const idleTime = 400 * time.Millisecond // a screen fills in its counts after its first frame
	for _, screen := range []struct{ name, nodeID, setupKeys, keys string }{
		{"page", "", "/" + sourceID, "\r"}, {"a page's next tab", sourceID, "", "\t"},
		{"downstream tree", sourceID, "", "d"}, {"fully expanded tree", sourceID, "d", "*"}, {"upstream tree", sinkID, "", "u"},
		{"impact", sourceID, "", "i"}, {"impact by team", sourceID, "i", "b"}, {"impact, filtered", sourceID, "i", "/e"},
		{"cause", sinkID, "", "c"}, {"rerun order", sourceID, "", "r"}, {"what-if", sourceID, "", "w"}, {"diagram", sourceID, "", "v"},
		{"stale", "", "", "Z"}, {"single points of failure", "", "Z", "\t"}, {"check", "", "", "C"}, {"metrics", "", "", "B"}, {"history", "", "", "D"},
	} {
		explorer := StartExplorer(binary, storeDir)
		if screen.nodeID != "" {
			explorer.SendKeys("/" + screen.nodeID + "\r")
			PanicOnError(explorer.WaitForText("Overview"))
		}
		explorer.WaitUntilIdle(idleTime)
		if screen.setupKeys != "" {
			explorer.TimeResponse(screen.setupKeys, responseTimeout)
			explorer.WaitUntilIdle(idleTime)
		}
		latency, _ := explorer.TimeResponse(screen.keys, responseTimeout)
		timings = append(timings, ScreenTiming{screen.name, latency})
		explorer.Quit()
	}
	return timings
}
