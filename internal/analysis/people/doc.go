// Package people derives per-person and per-team views of a catalog: experts, alerts, recommendations, popular
// resources and company metrics. It returns data; peoplereport and pagereport format it.
package people
