// Package incidentreport renders the incident analyses: impact and its audience, the incident note, root cause
// candidates, paths, rerun plans and the effects of dropping a node.
package incidentreport
