package querylog

import (
	"regexp"
	"slices"
	"strings"

	"riffle/model"
)

// defaultServicePatterns match account names that no person has. Names such as dbt_alice and looker may belong to a
// person, so they are not listed.
const defaultServicePatterns = "*@*.gserviceaccount.com svc_* svc-* *_svc *-svc service_account* service-account* *_service_account *-service-account " +
	"etl etl_job etl_user etl_service dbt dbt_cloud dbt_cloud_user dbt_prod dbt_user airflow airflow_user dagster prefect " +
	"fivetran fivetran_user airbyte airbyte_user stitch_user pc_*_user looker_user tableau tableau_user metabase superset redash grafana datadog " +
	"datahub system snowpipe rdsadmin rdsdb cloudsqladmin"

// accountClassifier distinguishes service accounts from people.
type accountClassifier struct{ servicePattern, personPattern *regexp.Regexp }

func newAccountClassifier(s Settings) accountClassifier {
	return accountClassifier{compileGlobs(slices.Concat(strings.Fields(defaultServicePatterns), s.ServiceAccounts)), compileGlobs(s.People)}
}

// compileGlobs returns a case-insensitive regular expression that matches a complete name against any of the glob
// patterns.
func compileGlobs(patterns []string) *regexp.Regexp {
	alternatives := make([]string, len(patterns))
	for i, pattern := range patterns {
		alternatives[i] = strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")))
	}
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(alternatives, "|") + `)$`)
}

func (a accountClassifier) newUserNode(id model.ID) *model.Node {
	name := id.Key()
	node := &model.Node{ID: id, Priority: model.PriorityDescription}
	login, _, isEmail := strings.Cut(name, "@")
	if isEmail {
		node.Props.SetText(model.PropEmail, name)
	}
	matchesAny := func(patterns *regexp.Regexp) bool {
		return patterns.MatchString(name) || login != "" && patterns.MatchString(login)
	}
	if matchesAny(a.servicePattern) && !matchesAny(a.personPattern) {
		node.Props.SetBool(model.PropService, true)
	}
	return node
}
