package parallel

import (
	"fmt"
	"strings"
	"testing"

	"riffle/model/integrity"
)

func TestWorkerPanicPropagatesWithStackTrace(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "other") || !strings.Contains(got, "parallel_test.go") {
			t.Errorf("recovered %s", got)
		}
	}()
	t.Error("caught as", integrity.RunGuarded(func() error {
		Run(func() {}, func() { panic("other") })
		return nil
	}))
}
