// Package subgraph selects parts of a catalog: subgraphs to draw, slices to export, and the weak bridges between dense
// clusters. It returns data; graphreport formats it.
package subgraph
