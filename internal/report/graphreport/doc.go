// Package graphreport renders subgraphs as DOT and Mermaid diagrams, and reports weak bridges and random samples.
package graphreport
