//go:build servers && unix

package testserver

import (
	"os"
	"path/filepath"
	"testing"
)

// Spark is an installation of Spark. Each job runs in a process of its own, bound to loopback.
type Spark struct{ *serverProcess }

// FindSpark skips the test if Spark is not installed.
func FindSpark(t testing.TB) *Spark {
	t.Helper()
	bin := filepath.Dir(findProgramOrSkip(t, "spark-sql"))
	s := &Spark{newServerProcess(t, "")}
	s.env = []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "SPARK_LOCAL_IP=" + Host, "LC_ALL=C.UTF-8"}
	return s
}

// RunSQL runs a script as a user would, with Spark's own defaults.
func (s *Spark) RunSQL(script string) {
	s.t.Helper()
	s.runProgram("spark-sql", "--master", "local[2]", "--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host="+Host, "-f", s.writeFile("script.sql", script))
}
