// Package governancescreen shows unused tables, single points of failure and the findings of the rules.
package governancescreen
