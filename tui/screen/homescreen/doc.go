// Package homescreen is the first screen of a full graph.
package homescreen
