// Package report renders results as text, JSON, CSV and Markdown. It has the Printer that commands write to, the table
// renderer, the escaping for each format, and the wording that several reports share. Each sub-package holds the
// wording, tables and JSON documents of one family of commands.
//
// Imported names and descriptions are untrusted. Every writer escapes them, so that they cannot become terminal
// control sequences, spreadsheet formulas, markup or mentions.
package report
