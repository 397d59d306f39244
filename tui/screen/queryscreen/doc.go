// Package queryscreen holds the screens that use a database: the SQL editor, the job form, and job runs and backfills.
package queryscreen
