// Package widget provides the reusable components of screens: a list, a text field, a filter, a form, a SQL editor and
// a result grid. It depends on no screen.
package widget
