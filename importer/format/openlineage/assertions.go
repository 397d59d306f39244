package openlineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/model"
)

func readAssertions(f *facetData, v *fastjson.Value) {
	for _, assertion := range v.GetArray("assertions") {
		var status model.Status
		if assertion.Exists("success") {
			status = model.StatusFailed
			if assertion.GetBool("success") {
				status = model.StatusOK
			}
		}
		f.addTest(assertion, cmp.Or(getText(assertion, "name"), getText(assertion, "assertion")), status)
	}
}

func readTestRun(f *facetData, v *fastjson.Value) {
	for _, test := range v.GetArray("tests") {
		f.addTest(test, getText(test, "name"), parseStatus(getText(test, "status")))
	}
}

func (f *facetData) addTest(v *fastjson.Value, name string, status model.Status) {
	test := model.DataTest{Name: name, Column: getText(v, "column"), Status: status}
	if status == model.StatusFailed {
		if strings.HasPrefix(strings.ToLower(getText(v, "severity")), "warn") {
			test.Status = model.StatusWarn
		}
		if expected, actual := getText(v, "expected"), getText(v, "actual"); expected != "" && actual != "" {
			test.Message = sanitizeMessage("expected " + expected + ", found " + actual)
		}
	}
	// Two checks of the same type on one column have the same name. Keep the one that failed.
	duplicateIndex := slices.IndexFunc(f.Tests, func(t model.DataTest) bool { return t.Name == name && t.Column == test.Column })
	if duplicateIndex < 0 {
		f.Tests = append(f.Tests, test)
	} else if status == model.StatusFailed && f.Tests[duplicateIndex].Status != model.StatusFailed {
		f.Tests[duplicateIndex] = test
	}
}

// parseStatus reads the outcome of a test or of an Airflow task.
func parseStatus(word string) model.Status {
	switch strings.ToLower(word) {
	case "pass", "success":
		return model.StatusOK
	case "fail", "failed", "error":
		return model.StatusFailed
	case "warn":
		return model.StatusWarn
	case "skip", "skipped", "upstream_failed":
		return model.StatusSkipped
	}
	return ""
}
