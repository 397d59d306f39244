//go:build unix

package harness

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// BuildRiffle builds the module in the working directory as a release does, into outputDir, and returns the executable's path.
func BuildRiffle(outputDir string) string {
	PanicOnError(os.Setenv("CGO_ENABLED", "0"))
	path := filepath.Join(outputDir, "riffle")
	RunProgram(os.Stderr, "go", "build", "-trimpath", "-o", path, ".")
	return path
}

// GenerateSnapshot writes the generator's output for scale and seed to path, and syncs it.
func GenerateSnapshot(path, scale, seed string) {
	file := Must(os.Create(path))
	RunProgram(file, "go", "run", "./internal/bench/generator", "-scale", scale, "-seed", seed)
	PanicOnError(file.Sync())
	PanicOnError(file.Close())
}

// ResourceUsage is what a finished process consumed.
type ResourceUsage struct {
	WallTime   time.Duration
	CPUTime    time.Duration
	PeakMemory int64 // resident bytes
}

// RunCommand runs cmd to completion. It panics unless the exit status is 0, or 3, with which riffle reports findings.
func RunCommand(cmd *exec.Cmd) ResourceUsage {
	const findingsStatus = 3
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != findingsStatus {
		log.Panicf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	state := cmd.ProcessState
	usage := ResourceUsage{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" { // macOS reports bytes, and other systems KiB
		usage.PeakMemory *= 1024
	}
	return usage
}

// RunProgram is RunCommand for a program name and its arguments. A nil stdout discards the output.
func RunProgram(stdout io.Writer, name string, args ...string) ResourceUsage {
	cmd := exec.Command(name, args...)
	cmd.Stdout = stdout
	return RunCommand(cmd)
}

// CaptureOutput runs a program and returns its standard output.
func CaptureOutput(name string, args ...string) string {
	var stdout strings.Builder
	RunProgram(&stdout, name, args...)
	return stdout.String()
}

// PID identifies a running process. Its methods read Linux's /proc, and return zero values on other systems.
type PID int

// ReadProcFile returns the content of /proc/PID/name.
func (pid PID) ReadProcFile(name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

// ReadPrivateMemory returns the resident bytes of the heap and stacks, which excludes the store's mapped files.
func (pid PID) ReadPrivateMemory() int64 { return pid.readStatusBytes("RssAnon") }

// ReadPeakMemory returns the highest number of resident bytes so far.
func (pid PID) ReadPeakMemory() int64 { return pid.readStatusBytes("VmHWM") }

func (pid PID) readStatusBytes(field string) int64 {
	var kibibytes int64
	_, value, _ := strings.Cut(pid.ReadProcFile("status"), field+":")
	_, _ = fmt.Sscan(value, &kibibytes)
	return 1024 * kibibytes
}

// ReadCPUTime returns the CPU time of the process's threads. It uses the scheduler's nanosecond counters where the kernel has them,
// because an idle process uses less than one clock tick.
func (pid PID) ReadCPUTime() (total time.Duration) {
	const userTimeField = 14
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		var runTime time.Duration
		_, _ = fmt.Sscan(pid.ReadProcFile("task/"+thread.Name()+"/schedstat"), &runTime)
		total += runTime
	}
	if total == 0 {
		return pid.readStatTimes(userTimeField)
	}
	return total
}

// ReadChildrenCPUTime returns the CPU time of the child processes that have exited.
func (pid PID) ReadChildrenCPUTime() time.Duration {
	const childrenUserTimeField = 16
	return pid.readStatTimes(childrenUserTimeField)
}

// readStatTimes adds a user time in /proc/PID/stat to the system time that follows it. Fields are numbered from 1, as in proc(5).
func (pid PID) readStatTimes(userField int) time.Duration {
	const clockTick = 10 * time.Millisecond
	fields := strings.Fields(pid.ReadProcFile("stat"))
	if len(fields) <= userField {
		return 0
	}
	return time.Duration(DecodeJSON[int64](fields[userField-1])+DecodeJSON[int64](fields[userField])) * clockTick
}
