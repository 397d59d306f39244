package jobs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"riffle/model"
)

// checkpointFile records the completed days of a backfill, and is removed when the backfill finishes. A checkpoint is
// written after its day's commit, so a crash can only lose a checkpoint, and that day then runs again. For a job that
// reads its own target, a partition checksum is also written before the commit, from which a retry detects whether the
// commit succeeded.
type checkpointFile struct {
	lock          *flock.Flock
	file          *os.File
	completedRuns map[string]bool
	checksums     map[string]string // the latest for each stage, day and job
}

// computeFingerprint hashes previous with every setting that determines what the planned jobs write, and where.
func computeFingerprint(previous string, planned []*plannedJob) string {
	sum := sha256.New()
	fmt.Fprintln(sum, previous)
	for _, job := range planned {
		r := job.Report
		fmt.Fprintf(sum, "%q %q %q %q %q %q %q %t\n", job.Name, job.SQL, job.Target, job.Partition, r.Metric, r.Value, r.Day, r.ShouldSum)
		for _, conn := range []*resolvedConnection{job.from, job.to} {
			fmt.Fprintf(sum, "%v %q %q\n", conn.address, conn.info.Database, conn.info.Schemas)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// openCheckpointFile locks the job's checkpoint file, and retains the entries of an earlier attempt that are still
// valid. It discards those of the first stage with a missing target table, and of all later stages.
func (service *Service) openCheckpointFile(job *Job, options BackfillOptions, stages []backfillStage, missing []*plannedJob) (*checkpointFile, error) {
	dir, err := service.Graph.EnsureJobsDir()
	if err != nil {
		return nil, err
	}
	f := &checkpointFile{lock: flock.New(filepath.Join(dir, job.Name+".lock"), flock.SetPermissions(0o666)), completedRuns: map[string]bool{}, checksums: map[string]string{}}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another backfill of %s is running", job.Name)
	}
	valid := map[string]bool{}
	for _, stage := range stages {
		if options.ShouldRestart || slices.ContainsFunc(stage.jobs, func(job *plannedJob) bool { return slices.Contains(missing, job) }) {
			break
		}
		valid[stage.fingerprint] = true
	}
	path, header := filepath.Join(dir, job.Name+".backfill"), fmt.Sprintln(options.StartDay, options.EndDay)
	old, _ := os.ReadFile(path) // without a checkpoint file, every day runs
	retained := []byte(header)
	for line := range strings.Lines(string(old)) {
		if fingerprint, _, _ := strings.Cut(line, " "); valid[fingerprint] && strings.HasPrefix(string(old), header) && strings.HasSuffix(line, "\n") {
			f.completedRuns[line], retained = true, append(retained, line...)
			if runKey, checksum, ok := strings.Cut(strings.TrimSpace(line), " commits "); ok {
				f.checksums[runKey] = checksum
			}
		}
	}
	err = writeFileAtomically(path, retained)
	if err == nil {
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

// formatCheckpoint returns a checkpoint line. It includes a CRC, so that corruption cannot turn it into another day's.
func formatCheckpoint(fingerprint string, day model.Day) string {
	text := fmt.Sprintf("%s %v", fingerprint, day)
	return fmt.Sprintf("%s %08x\n", text, crc32.ChecksumIEEE([]byte(text)))
}

func (f *checkpointFile) isCompleted(fingerprint string, day model.Day) bool {
	return f.completedRuns[formatCheckpoint(fingerprint, day)]
}

func (f *checkpointFile) appendLines(lines ...string) { fmt.Fprint(f.file, strings.Join(lines, "")) }

func (f *checkpointFile) lookupPendingChecksum(fingerprint string, day model.Day, job string) string {
	return f.checksums[fmt.Sprintf("%s %v %s", fingerprint, day, job)]
}

// appendChecksum returns after the checksum and all earlier checkpoints are synced to disk.
func (f *checkpointFile) appendChecksum(fingerprint string, day model.Day, job, checksum string) error {
	_, err := fmt.Fprintf(f.file, "%s %v %s commits %s\n", fingerprint, day, job, checksum)
	return errors.Join(err, f.file.Sync())
}

func (f *checkpointFile) remove() error {
	if err := errors.Join(f.file.Close(), os.Remove(f.file.Name())); err != nil {
		return fmt.Errorf("the backfill is complete, but its checkpoint file could not be removed, so the next backfill would resume from it: %w", err)
	}
	return nil
}

func (f *checkpointFile) close() {
	_ = f.file.Close() // a lost line only repeats a day
	_ = f.lock.Close()
}
