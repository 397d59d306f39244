// Package incidentscreen shows the incident analyses: impact, root cause, paths, rerun order and what-if.
package incidentscreen
