package store

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"riffle/model/flatdata"
)

// mappingMonitor detects changes to the value logs of an open generation. The logs are memory-mapped, so a change is visible at
// once, even in blocks that were already verified.
type mappingMonitor struct {
	paths    []string
	sections []flatdata.Section

	mu                        sync.Mutex
	initialState, latestState string // the files' sizes and modification times
}

func (m *mappingMonitor) watchValueLogs(dir string, manifest generationManifest) {
	for _, file := range manifest.Files {
		if filepath.Ext(file.Name) == valueLogSuffix {
			m.paths = append(m.paths, filepath.Join(dir, file.Name))
		}
	}
	m.initialState = m.statFiles()
	m.latestState = m.initialState
}

func (m *mappingMonitor) statFiles() (state string) {
	for _, path := range m.paths {
		if info, err := os.Stat(path); err == nil {
			state += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

// DetectModification reports whether the generation's files have changed since it was opened. After each change it makes every
// block be verified again.
func (m *mappingMonitor) DetectModification() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if state := m.statFiles(); state != m.latestState {
		m.latestState = state
		for _, section := range m.sections {
			section.ResetVerification()
		}
	}
	return m.latestState != m.initialState
}
