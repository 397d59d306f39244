// Package catalog is the read-only view of a lineage graph. It opens a store's generations, resolves refs, searches, and
// traverses lineage. It returns data, which the report packages format. Writes are in packages ingest and notes.
//
// A [Catalog] is one generation with the notes written so far. It is immutable and safe for concurrent use. Queries take
// nodes by index, and an index is valid only in the catalog that it came from; [Catalog.TranslateRef] converts a ref for
// another. Summaries and rows are copied out of the store's files, so they remain valid after [Catalog.Close].
//
// A catalog of a lake holds only the part of the graph that has been loaded. See [Backend].
//
// A query that reads corrupt data panics with a *integrity.CorruptionError. Each front end recovers that into an error with
// integrity.RunGuarded at its boundary. So do [Store.Read] and [LiveCatalog.Refresh], which are the boundaries of writes and of
// background refreshes.
package catalog
