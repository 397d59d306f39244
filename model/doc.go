// Package model defines the data that every other package shares: the records that importers produce (Node, Edge,
// Usage), one source's records in compact form (Source, created by a Builder), the notes that users write (Note), and
// the merged Graph with its lineage traversal.
//
// A statement is one Node record from one source. A node of the Graph has one or more members, each an ID in one
// source, and its fields are the merge of those members' statements in order of SourcePriority.
//
// Methods documented as zero-copy return strings or slices that point into a store's memory-mapped files. Those are
// valid only while the store is open, and must not be modified.
package model
