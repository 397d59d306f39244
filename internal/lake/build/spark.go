package build

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"riffle/model/redact"
)

// ErrNoSpark indicates that Spark is not installed, and explains how to install it.
var ErrNoSpark = errors.New("a lake is built by Spark, and spark-sql is neither on the PATH nor under $SPARK_HOME.\n" +
	"Install it with `conda install -c conda-forge pyspark openjdk=17`, or use --print and run the SQL where Spark is")

// unusualRowError indicates a row that the generated SQL cannot interpret, and that riffle's importer must convert.
type unusualRowError struct{ cause string }

func (u *unusualRowError) Error() string {
	return u.cause + "\nSpark reads only plain ids, relations and weights in place; with --convert, riffle reads every row itself"
}

// sparkInstallation is the user's Spark and its settings.
type sparkInstallation struct {
	executablePath string            // the path of spark-sql; empty if it was not found
	defaults       map[string]string // from spark-defaults.conf
	conf           []string          // key=value, from the command line
	getenv         func(string) string
}

func findSpark(request *Request) *sparkInstallation {
	s := &sparkInstallation{conf: slices.Clone(request.SparkConf), getenv: request.Getenv, defaults: map[string]string{}}
	if request.SparkMaster != "" {
		s.conf = append(s.conf, "spark.master="+request.SparkMaster)
	}
	directories := filepath.SplitList(s.getenv("PATH"))
	if home := s.getenv("SPARK_HOME"); home != "" {
		directories = slices.Insert(directories, 0, filepath.Join(home, "bin"))
	}
	for _, directory := range directories {
		if program, err := exec.LookPath(filepath.Join(directory, "spark-sql")); err == nil && filepath.IsAbs(program) {
			s.executablePath = program
			break
		}
	}
	if program, err := filepath.EvalSymlinks(s.executablePath); err == nil && s.executablePath != "" {
		directory := cmp.Or(s.getenv("SPARK_CONF_DIR"), filepath.Join(filepath.Dir(program), "..", "conf"))
		text, _ := os.ReadFile(filepath.Join(directory, "spark-defaults.conf")) // few installations have one
		for _, match := range regexp.MustCompile(`(?m)^\s*(spark\.[\w.]+)[ \t=:]+(\S+)`).FindAllStringSubmatch(string(text), -1) {
			s.defaults[match[1]] = match[2]
		}
	}
	return s
}

func (s *sparkInstallation) lookupSetting(key string) string {
	for _, conf := range slices.Backward(s.conf) {
		if value, found := strings.CutPrefix(conf, key+"="); found {
			return value
		}
	}
	return s.defaults[key]
}

// isLocal reports whether the job runs on this machine alone.
func (s *sparkInstallation) isLocal() bool {
	master := cmp.Or(s.lookupSetting("spark.master"), s.getenv("MASTER"), "local")
	return master == "local" || strings.HasPrefix(master, "local[")
}

// addDefaultSettings adds each key=value setting whose key the user has not set.
func (s *sparkInstallation) addDefaultSettings(settings ...string) {
	for _, setting := range settings {
		if key, _, _ := strings.Cut(setting, "="); s.lookupSetting(key) == "" {
			s.conf = append(s.conf, setting)
		}
	}
}

func (s *sparkInstallation) buildCommand(ctx context.Context, workDirectory, scriptPath string) *exec.Cmd {
	const maxLocalCores = 8 // they share 4 GB of driver memory
	env := os.Environ()
	s.addDefaultSettings("spark.app.name=riffle lake build", "spark.sql.catalogImplementation=in-memory", "spark.rdd.compress=true")
	if s.isLocal() {
		s.addDefaultSettings(fmt.Sprintf("spark.master=local[%d]", min(runtime.NumCPU(), maxLocalCores)), "spark.driver.memory=4g", "spark.local.dir="+workDirectory,
			"spark.driver.extraJavaOptions=-XX:+UseParallelGC", "spark.ui.enabled=false", "spark.driver.host=127.0.0.1", "spark.driver.bindAddress=127.0.0.1")
		env = append(env, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost")
	}
	// The pyspark package finds its files through its own Python, which need not be first on the PATH.
	if python, err := exec.LookPath(filepath.Join(filepath.Dir(s.executablePath), "python3")); err == nil && s.getenv("PYSPARK_DRIVER_PYTHON") == "" {
		env = append(env, "PYSPARK_DRIVER_PYTHON="+python)
	}
	if cmp.Or(s.getenv("LC_ALL"), s.getenv("LC_CTYPE"), s.getenv("LANG"), "C") == "C" { // in the C locale, Java can open only ASCII paths
		env = append(env, "LC_ALL=C.UTF-8")
	}
	var args []string
	for _, conf := range s.conf {
		args = append(args, "--conf", conf)
	}
	cmd := exec.CommandContext(ctx, s.executablePath, append(args, "-f", scriptPath)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = workDirectory, env, 5*time.Second
	return cmd
}

// runScript runs sql in workDirectory, and passes the progress messages that the script prints to reportProgress.
func (s *sparkInstallation) runScript(ctx context.Context, workDirectory, sql string, reportProgress func(string)) error {
	scriptPath := filepath.Join(workDirectory, "build.sql")
	if err := os.WriteFile(scriptPath, []byte(sql), 0o600); err != nil {
		return err
	}
	log, err := os.CreateTemp("", "riffle-spark-*.log")
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.buildCommand(ctx, workDirectory, scriptPath)
	cmd.Stderr = log
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if step, found := strings.CutPrefix(lines.Text(), "riffle: "); found {
				reportProgress(step)
			} else {
				fmt.Fprintln(log, lines.Text())
			}
		}
		_, _ = io.Copy(log, output) // the rest, if a line was too long for the scanner
		err = cmd.Wait()
	}
	err = cmp.Or(ctx.Err(), err)
	if err != nil && ctx.Err() == nil {
		cause, isScriptError := findFailureCause(log.Name())
		if !isScriptError {
			return fmt.Errorf("the Spark job failed: %s\nIts log is in %s", cmp.Or(cause, err.Error()), log.Name())
		}
		err = errors.New(cause)
		if strings.HasPrefix(cause, "unusual row") {
			err = &unusualRowError{cause}
		}
	}
	return errors.Join(err, log.Close(), os.Remove(log.Name()))
}

// findFailureCause returns the most informative line in the log of a failed job, and whether the script itself raised
// the error.
func findFailureCause(logPath string) (cause string, isScriptError bool) {
	text, _ := os.ReadFile(logPath) // without it, the exit status is the cause
	if match := regexp.MustCompile(`(?m)(?:USER_RAISED_EXCEPTION\]|RuntimeException:) riffle: (.*?)(?: SQLSTATE: \w+)?\r?$`).FindSubmatch(text); match != nil {
		return redact.Text(string(match[1])), true
	}
	for _, pattern := range []string{`(?m)^(?:Caused by: )?(?:[\w.$]+(?:Exception|Error): .*|\[[A-Z_.]+\] .*)`, `(?m)^(?:Exception in|Error|JAVA_HOME|Could not).*`} {
		if found := regexp.MustCompile(pattern).Find(text); found != nil {
			cause = fmt.Sprintf("%.500s", redact.Text(string(found)))
			break
		}
	}
	switch logText := string(text); {
	case strings.Contains(logText, "S3AFileSystem not found"):
		cause = "this Spark cannot reach S3; add the hadoop-aws that matches its Hadoop, as with --conf spark.jars.packages=org.apache.hadoop:hadoop-aws:3.4.2"
	case strings.Contains(logText, "OutOfMemoryError"):
		cause = "it ran out of memory; give it more, as with --conf spark.driver.memory=16g (spark.executor.memory on a cluster)"
	}
	return cause, false
}
