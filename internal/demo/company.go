package demo

import (
	"embed"
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"

	"riffle/model"
)

//go:embed company/*.toml
var companyFiles embed.FS

// companySpec is the content of the files in company/.
type companySpec struct {
	Tables          []tableSpec   `toml:"table"`
	Feeds           []feedSpec    `toml:"feed"`
	Workflows       []entitySpec  `toml:"workflow"`
	Jobs            []jobSpec     `toml:"job"`
	Reports         []reportSpec  `toml:"report"`
	Teams           []teamSpec    `toml:"team"`
	Services        []serviceSpec `toml:"service"`
	Favorites       map[string][]string
	UnusedResources map[string][]string `toml:"unused_resources"` // by user
}

type entitySpec struct {
	Name, Description, Owner, Creator string
	Tags                              []string
}

type tableSpec struct {
	entitySpec
	Rows, Partitions   int64
	Reads              []string
	SQL, Columns       string
	KeyColumn          string          `toml:"key_column"` // the column with unique and not_null tests
	FailingTest        *model.DataTest `toml:"failing_test"`
	HasFreshnessCheck  bool            `toml:"freshness_check"`
	DaysBehind         int             `toml:"days_behind"`
	LacksColumnLineage bool            `toml:"lacks_column_lineage"`
}

// feedSpec is a file or topic that a load job reads.
type feedSpec struct {
	entitySpec
	Kind model.Kind
	Key  string
}

type jobSpec struct {
	entitySpec
	Workflow               string
	Reads, Writes, Deletes []string
	ReadsDelta             []string     `toml:"reads_delta"`
	Status                 model.Status // of last night's run, if it did not succeed
	Message                string
}

type reportSpec struct {
	entitySpec
	Kind           model.Kind
	Reads, Columns []string
	Series         *seriesSpec
}

// seriesSpec is a metric's typical value, its multiplier at weekends, and its random variation as a fraction.
type seriesSpec struct {
	Level, Variation float64
	WeekendFactor    float64 `toml:"weekend_factor"`
}

// usageProbabilities maps each resource name to the probability that a user uses it on a working day.
type usageProbabilities map[string]float64

type teamSpec struct {
	entitySpec
	Members, Pins     []string
	FormerMembers     []string `toml:"former_members"`
	Usage             usageProbabilities
	DiscontinuedUsage usageProbabilities `toml:"discontinued_usage"`
	WorksWeekends     bool               `toml:"works_weekends"`
}

func (t teamSpec) listAllMembers() []string { return slices.Concat(t.Members, t.FormerMembers) }

type serviceSpec struct {
	entitySpec
	Usage usageProbabilities
}

// readCompany parses the embedded files. It reads the tables in layer order, so that a column's inputs precede it.
func readCompany() (*companySpec, error) {
	fileNames := [...]string{"raw", "staging", "core", "marts", "scheduler", "reports", "people"}
	spec := new(companySpec)
	for _, fileName := range fileNames {
		tables := spec.Tables
		spec.Tables = nil
		meta, err := toml.DecodeFS(companyFiles, "company/"+fileName+".toml", spec)
		if err != nil {
			return nil, fmt.Errorf("the demo's %s.toml: %w", fileName, err)
		}
		if unknown := meta.Undecoded(); len(unknown) > 0 {
			return nil, fmt.Errorf("the demo's %s.toml: unknown key %s", fileName, unknown[0])
		}
		spec.Tables = slices.Concat(tables, spec.Tables)
	}
	return spec, nil
}
