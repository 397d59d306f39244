// Package screen defines the interface between the explorer and its screens: Screen, which each screen implements, and
// Host, through which it reaches the catalog, navigation, status messages and background work. Its subpackages hold the
// screens.
package screen
