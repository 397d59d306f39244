// Package lakescreen holds a lake's home screen and its ID lookup, which replace the ranked home screen and the search.
package lakescreen
