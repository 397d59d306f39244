// Package inputs holds the tests that give every reader invalid input: fuzzing, the documented size limits, and files in other
// encodings. They are one package so that one instrumented binary serves all fuzz targets.
package inputs
