package dbt

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"riffle/model"
)

// buildTarget identifies a project and the database and schema in which it builds. It names the source, so that a dev build
// never replaces a prod build.
type buildTarget struct {
	Project  string `json:"project"`
	Adapter  string `json:"adapter,omitempty"`
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
}

func (t buildTarget) String() string {
	return t.Project + formatClause("@", t.Adapter) + formatClause("/", t.qualifiedSchema())
}

func (t buildTarget) qualifiedSchema() string { return strings.Trim(t.Database+"."+t.Schema, ".") }

// sourceState is the state that a source stores between imports.
type sourceState struct {
	Target       buildTarget `json:"target"`
	Schema       string      `json:"schema,omitempty"` // the target's schema, which Target lacks if only a later manifest revealed it
	InvocationID string      `json:"invocation,omitempty"`
	ReportedAt   time.Time   `json:"reported,omitzero"`  // when its newest catalog or results were written
	GeneratedAt  time.Time   `json:"generated,omitzero"` // when the manifest was written
}

func readState(source *model.Source) (s sourceState) {
	_ = json.Unmarshal(source.State.All(), &s) // a source restored from an export has none
	return s
}

func (s sourceState) marshalState() []byte {
	data, _ := json.Marshal(s) // times were read with four-digit years, so nothing can fail
	return data
}

// inferTarget infers the profile's database and schema, which no artifact contains. Tests take precedence: they are added
// and removed with models, but rarely have a custom location.
func inferTarget(manifest *artifact) buildTarget {
	var databases, schemas [3]frequencyCounter
	for _, r := range manifest.resources {
		tier := 1
		switch {
		case r.resourceType == "test":
			tier = 0
		case r.isStub() || r.resourceType != "model" && r.resourceType != "seed" && r.resourceType != "analysis":
			continue
		}
		databases[tier].addValue(trimCustomName(r.database, r.customDatabase))
		databases[2].addValue(strings.ToLower(r.database))
		schemas[tier].addValue(trimCustomName(r.schema, r.customSchema))
	}
	return buildTarget{
		Project: inferProjectName(manifest), Adapter: manifest.adapter,
		Database: cmp.Or(databases[0].findMostFrequent(), databases[1].findMostFrequent(), databases[2].findMostFrequent()),
		Schema:   cmp.Or(schemas[0].findMostFrequent(), schemas[1].findMostFrequent()),
	}
}

// trimCustomName returns the target's part of a generated name. dbt generates <target>_<custom>, and projects often use only
// one of the two.
func trimCustomName(name, custom string) string {
	name, custom = strings.ToLower(name), strings.ToLower(strings.TrimSpace(custom))
	if custom == "" {
		return name
	}
	if rest, found := strings.CutSuffix("_"+name, "_"+custom); found {
		return strings.TrimPrefix(rest, "_")
	}
	return strings.TrimPrefix(name, custom+"_")
}

// inferProjectName returns the root package. Before manifest v10 only its MD5 is recorded.
func inferProjectName(manifest *artifact) string {
	if manifest.projectName != "" {
		return manifest.projectName
	}
	var packages frequencyCounter
	var outermost *resource
	for _, r := range manifest.resources {
		packages.addValue(r.packageName)
		// Installed packages are inside the root project's directory.
		if r.rootPath != "" && (outermost == nil || len(r.rootPath) < len(outermost.rootPath)) {
			outermost = r
		}
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(packages)), maps.Keys(manifest.macroPackages)) {
		if sum := md5.Sum([]byte(name)); hex.EncodeToString(sum[:]) == manifest.projectID {
			return name
		}
	}
	if outermost != nil {
		return outermost.packageName
	}
	return cmp.Or(packages.findMostFrequent(), formatName)
}

// resolveState returns the state under which to store t. If every model has a custom schema, the target's schema is unknown.
// The source keeps its name when the first model without a custom schema is added, or the last one is removed.
func (t buildTarget) resolveState(stored []*model.Source, sharesTables func(*model.Source) bool) sourceState {
	var candidates []sourceState
	for _, source := range stored {
		if source.Format != formatName {
			continue
		}
		old := readState(source)
		if o := old.Target; o.Project != t.Project || o.Adapter != t.Adapter || o.Database != t.Database {
			continue
		}
		if old.Schema == t.Schema {
			return sourceState{Target: old.Target, Schema: t.Schema}
		}
		if (old.Schema == "" || t.Schema == "") && sharesTables(source) {
			candidates = append(candidates, sourceState{Target: old.Target, Schema: cmp.Or(t.Schema, old.Schema)})
		}
	}
	if len(candidates) == 1 {
		return candidates[0]
	}
	return sourceState{Target: t, Schema: t.Schema}
}

type frequencyCounter map[string]int

func (c *frequencyCounter) addValue(value string) {
	if *c == nil {
		*c = frequencyCounter{}
	}
	if value != "" {
		(*c)[value]++
	}
}

func (c frequencyCounter) findMostFrequent() (mostFrequent string) {
	for value, count := range c {
		if count > c[mostFrequent] || count == c[mostFrequent] && value < mostFrequent {
			mostFrequent = value
		}
	}
	return mostFrequent
}
