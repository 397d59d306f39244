// Package curationscreen holds the action menu and the dialogs that write notes.
package curationscreen
