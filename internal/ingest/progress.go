package ingest

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"riffle/importer"
)

// Stage is a step of an import.
type Stage int32

// The stages, in order.
const (
	StageStarting Stage = iota
	StageWaiting        // for another import to finish
	StageReading
	StageMerging
	StageRanking
	StageIndexing
	StageWriting
	StageDone
)

func (s Stage) String() string {
	return [...]string{"starting", "waiting for another import", "reading", "merging", "ranking", "indexing", "writing", "done"}[s]
}

// Progress lets another goroutine observe an import. The zero value is ready to use.
type Progress struct {
	stage atomic.Int32
	plan  atomic.Pointer[importer.ImportPlan]
}

// Snapshot returns the current stage, and how many of the input's bytes have been read. totalBytes is zero if unknown.
func (p *Progress) Snapshot() (stage Stage, readBytes, totalBytes int64) {
	if plan := p.plan.Load(); plan != nil {
		readBytes, totalBytes = plan.MeasureProgress()
	}
	return Stage(p.stage.Load()), readBytes, totalBytes
}

func (p *Progress) setStage(stage Stage) {
	if p != nil {
		p.stage.Store(int32(stage))
	}
}

func (p *Progress) setPlan(plan *importer.ImportPlan) {
	if p != nil {
		p.plan.Store(plan)
	}
}

// StageSeconds holds the duration of each stage, in seconds.
type StageSeconds struct {
	Read  float64 `json:"read"`
	Merge float64 `json:"merge"`
	Rank  float64 `json:"rank"`
	Index float64 `json:"index"`
	Write float64 `json:"write"`
}

// Total returns the sum of all stages, in seconds.
func (s StageSeconds) Total() float64 { return s.Read + s.Merge + s.Rank + s.Index + s.Write }

// stageTimer times the stages of an import, and reports the current one to progress.
type stageTimer struct {
	progress       *Progress
	seconds        *StageSeconds
	currentSeconds *float64
	startedAt      time.Time
}

// beginStage ends the previous stage, and starts timing stage.
func (t *stageTimer) beginStage(stage Stage) {
	// A long stage leaves large arrays as garbage. They hold no pointers, so collecting
	// them is fast, and the next stage reuses their memory.
	if t.currentSeconds != nil && stage != StageDone && time.Since(t.startedAt) > 30*time.Millisecond {
		if stage == StageWriting { // writing needs no heap, but fills the operating system's page cache
			debug.FreeOSMemory()
		} else {
			runtime.GC()
		}
	}
	if t.currentSeconds != nil {
		*t.currentSeconds += time.Since(t.startedAt).Seconds()
	}
	s := t.seconds
	t.currentSeconds = [StageDone + 1]*float64{
		StageReading: &s.Read, StageMerging: &s.Merge, StageRanking: &s.Rank, StageIndexing: &s.Index, StageWriting: &s.Write,
	}[stage]
	t.startedAt = time.Now()
	t.progress.setStage(stage)
}
