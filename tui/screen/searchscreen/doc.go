// Package searchscreen searches for nodes as the user types.
package searchscreen
