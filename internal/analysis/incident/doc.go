// Package incident analyzes lineage during an incident: downstream impact, root cause candidates, paths between two
// nodes, the rerun order, and the effects of dropping a node or column. It returns data; incidentreport formats it.
package incident
