package tui

import (
	"slices"
	"strings"

	"riffle/tui/keymap"
	"riffle/tui/render"
)

func drawFooter(e *explorer) render.Line {
	if e.loader.isBlocking() {
		return drawLoadProgress(e)
	} else if e.statusLine != nil {
		return render.NewSpaces(1).Join(e.statusLine).Fit(e.width)
	}
	var primary, secondary []keymap.Binding
	for _, b := range removeShadowedKeys(e.listBindingGroups()) {
		if b.IsSecondary {
			secondary = append(secondary, b)
		} else {
			primary = append(primary, b)
		}
	}
	// The hints for esc and ? are always shown. The others are shown in order, as many as fit.
	var hints []render.Line
	var line, exitHints render.Line
	for _, entry := range mergeHints(append(primary, secondary...), func(b keymap.Binding) string { return b.FooterText }) {
		hint := render.NewSpaces(1).Add(render.StyleKey, entry.keys).Add(render.StyleMuted, " "+entry.text+" ")
		if entry.keys == "esc" || entry.keys == "?" {
			exitHints = exitHints.Join(hint)
		} else {
			hints = append(hints, hint)
		}
	}
	for i := 0; i < len(hints) && line.Width()+hints[i].Width()+exitHints.Width() <= e.width; i++ {
		line = line.Join(hints[i])
	}
	return line.Join(render.NewSpaces(e.width-line.Width()-exitHints.Width()), exitHints).Fit(e.width)
}

// keyHint is one entry of the footer or the help overlay.
type keyHint struct{ keys, text string }

// mergeHints returns a hint with the first key of each binding for which getText is not empty. Adjacent bindings with
// the same text are merged, as in "ctrl+d/u".
func mergeHints(bindings []keymap.Binding, getText func(keymap.Binding) string) []keyHint {
	var hints []keyHint
	for _, b := range bindings {
		key, text := formatKeyLabels(b.Keys)[0], getText(b)
		if last := len(hints) - 1; last >= 0 && hints[last].text == text {
			for _, shared := range []string{"ctrl+", "pg"} {
				if strings.HasPrefix(hints[last].keys, shared) {
					key = strings.TrimPrefix(key, shared)
				}
			}
			hints[last].keys += "/" + key
		} else if text != "" {
			hints = append(hints, keyHint{key, text})
		}
	}
	return hints
}

// removeShadowedKeys removes from each binding in groups the keys of earlier bindings, drops those left without keys,
// and returns the rest as one list.
func removeShadowedKeys(groups []bindingGroup) []keymap.Binding {
	var bindings []keymap.Binding
	for i := range groups {
		start := len(bindings)
		for _, b := range groups[i].bindings {
			unshadowed := slices.DeleteFunc(strings.Fields(b.Keys), func(key string) bool {
				return slices.ContainsFunc(bindings, func(earlier keymap.Binding) bool { return earlier.HasKey(key) })
			})
			b.Keys = strings.Join(unshadowed, " ")
			if b.Keys != "" {
				bindings = append(bindings, b)
			}
		}
		groups[i].bindings = bindings[start:len(bindings):len(bindings)]
	}
	return bindings
}

// formatKeyLabels returns the display form of keys: arrows as symbols, and a run of digits as a range.
func formatKeyLabels(keys string) []string {
	labels := strings.Fields(keys)
	if len(labels) > 2 && labels[0] == "1" {
		return []string{"1-" + labels[len(labels)-1]}
	}
	for i, key := range labels {
		if arrow := slices.Index([]string{"up", "down", "left", "right"}, key); arrow >= 0 {
			labels[i] = string([]rune("↑↓←→")[arrow])
		}
	}
	return labels
}
