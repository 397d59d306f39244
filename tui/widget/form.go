package widget

import (
	"slices"
	"strings"

	"riffle/tui/keymap"
	"riffle/tui/render"
)

// FormField is one labeled input of a Form: free text, or a choice of options.
type FormField struct {
	*Field
	Key, Label  string
	Hint        string   // shown below the form while the field has the focus
	Placeholder string   // shown while the value is empty
	Options     []string // nil for free text
	optionIndex int
	IsEdited    bool // the user has changed the value
	IsHidden    bool
	Note        string // shown beside the value
	ErrorText   string
}

// Value returns the chosen option, or the text without surrounding white space.
func (f *FormField) Value() string {
	if f.Options != nil {
		return f.Options[f.optionIndex]
	}
	return strings.TrimSpace(f.Text())
}

// SetValue sets the value without marking it as edited. A value that is not among the options is added to them.
func (f *FormField) SetValue(value string) {
	if f.Options == nil {
		f.replaceText(value)
		return
	} else if !slices.Contains(f.Options, value) {
		f.Options = append(f.Options, value)
	}
	f.optionIndex = slices.Index(f.Options, value)
}

// Form is a list of fields, one of which has the focus.
type Form struct {
	Fields              []*FormField
	FocusIndex, topLine int
	OnChange            func()
}

// AddField appends field with an initial value, and returns it.
func (f *Form) AddField(field *FormField, value string) *FormField {
	field.Field = NewField(func() {
		if field.Options != nil {
			field.selectTypedOption()
		}
		field.IsEdited = true
		f.OnChange()
	})
	field.SetValue(value)
	f.Fields = append(f.Fields, field)
	return field
}

// selectTypedOption selects the next option that starts with the typed letter, or simply the next option for a space.
func (f *FormField) selectTypedOption() {
	prefix := strings.ToLower(strings.TrimSpace(f.Text()))
	f.replaceText("")
	for i := range f.Options {
		if next := (f.optionIndex + 1 + i) % len(f.Options); strings.HasPrefix(strings.ToLower(f.Options[next]), prefix) {
			f.optionIndex = next
			return
		}
	}
}

// FocusedField returns the field that has the focus.
func (f *Form) FocusedField() *FormField { return f.Fields[f.FocusIndex] }

// ActiveField returns the text input of the focused field.
func (f *Form) ActiveField() *Field { return f.FocusedField().Field }

// MoveFocus moves the focus by delta, skipping hidden fields and wrapping around at the ends.
func (f *Form) MoveFocus(delta int) {
	for ok := true; ok; ok = f.FocusedField().IsHidden {
		f.FocusIndex = (f.FocusIndex + len(f.Fields) + delta) % len(f.Fields)
	}
}

// FocusFirstError focuses the first visible field that has an error, and reports whether there is one.
func (f *Form) FocusFirstError() bool {
	i := slices.IndexFunc(f.Fields, func(e *FormField) bool { return e.ErrorText != "" && !e.IsHidden })
	if i >= 0 {
		f.FocusIndex = i
	}
	return i >= 0
}

// NewFieldBindings returns the bindings that move the focus and choose options.
func (f *Form) NewFieldBindings() []keymap.Binding {
	bindings := []keymap.Binding{
		{Keys: "tab down ctrl+n", Help: "the next field", FooterText: "next field", Run: func() { f.MoveFocus(1) }},
		{Keys: "shift+tab up ctrl+p", Help: "the field before", Run: func() { f.MoveFocus(-1) }},
	}
	e := f.FocusedField()
	if e.Options == nil {
		return bindings
	}
	newCycleFunc := func(delta int) func() {
		return func() {
			e.optionIndex, e.IsEdited = (e.optionIndex+len(e.Options)+delta)%len(e.Options), true
			f.OnChange()
		}
	}
	return append(bindings, keymap.Binding{Keys: "left", Help: "the choice before", FooterText: "choose", Run: newCycleFunc(-1)}, keymap.Binding{Keys: "right", Help: "the next choice", FooterText: "choose", Run: newCycleFunc(1)})
}

// PreferredHeight returns the height at which Draw shows every visible field.
func (f *Form) PreferredHeight() int {
	return len(slices.DeleteFunc(slices.Clone(f.Fields), func(e *FormField) bool { return e.IsHidden })) + formMessageLines
}

const formLabelWidth, formMessageLines = 13, 2

// Draw draws the fields, and below them the focused field's full error or its hint.
func (f *Form) Draw(width, height int) []render.Line {
	var lines []render.Line
	cursor := 0
	for i, e := range f.Fields {
		e.IsActive = i == f.FocusIndex
		if e.IsActive {
			cursor = len(lines)
		}
		if !e.IsHidden {
			lines = append(lines, e.drawRow(width))
		}
	}
	message := render.WrapText(render.StyleMuted, f.FocusedField().Hint, width-3)
	if errorText := f.FocusedField().ErrorText; errorText != "" {
		message = render.WrapText(render.StyleFailed, errorText, width-3)
	}
	available := max(1, height-max(len(message), formMessageLines))
	f.topLine = max(0, min(f.topLine, cursor, len(lines)-available), cursor-available+1)
	return append(render.FitBlock(lines[f.topLine:], width, max(available, height-len(message))), IndentLines(2, message)...)
}

func (f *FormField) drawRow(width int) render.Line {
	line, available := render.NewSpaces(2).Add(render.StyleMuted, f.Label), width-formLabelWidth-3
	if f.IsActive {
		line = render.NewText(render.StyleFocus, "▌ ").Add(render.StyleTitle, f.Label)
	}
	value := f.Draw(available, f.Placeholder)
	if f.Options != nil {
		value = render.NewText(render.StylePlain, f.Value())
		if f.Value() == "" {
			value = render.NewText(render.StyleMuted, f.Placeholder)
		}
		if f.IsActive {
			value = render.NewText(render.StyleKey, "‹ ").Join(value).Add(render.StyleKey, " ›")
		}
	}
	line = line.Fit(formLabelWidth + 2).Join(value.Fit(max(value.Width(), min(22, available))))
	if f.ErrorText != "" {
		return line.Add(render.StyleFailed, "  ✗ "+f.ErrorText).Truncate(width - 1)
	} else if f.Note != "" {
		return line.Add(render.StyleMuted, "  "+f.Note).Truncate(width - 1)
	}
	return line
}
