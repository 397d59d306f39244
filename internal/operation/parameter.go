package operation

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
)

// ParameterSet holds the parameters of one Call. A Definition declares them with its methods; a front end reads and sets them.
type ParameterSet struct {
	Arguments         Arguments
	Flags             []*Parameter
	ExclusiveFlagSets [][]string // sets of flags, of each of which at most one may be given
	Page              *Page      // nil unless the result is paged

	frontEnd  FrontEnd
	resolvers []func(env *Env, args []string) error // that fill fields before Run
}

// NewParameterSet returns an empty set whose parameters will have the defaults of frontEnd.
func NewParameterSet(frontEnd FrontEnd) *ParameterSet { return &ParameterSet{frontEnd: frontEnd} }

// ValueType is the type of a Parameter. Its text is what help shows, unless the usage quotes a name in backticks.
type ValueType string

// The types.
const (
	TypeBool   ValueType = "bool"
	TypeCount  ValueType = "uint"
	TypeInt    ValueType = "int"
	TypeSeed   ValueType = "uint64"
	TypeString ValueType = "string"
	TypeChoice ValueType = "word"
	TypeList   ValueType = "strings"
)

// Completer returns the values that start with prefix, for a shell to offer.
type Completer func(ctx context.Context, c *catalog.Catalog, prefix string) []string

// Parameter is a flag on the command line, and a query parameter over HTTP. It implements pflag.Value.
type Parameter struct {
	Name, Shorthand, Usage string
	ValueType              ValueType
	FrontEnds              FrontEnd // that offer it
	Choices                []string // that a shell offers; for TypeChoice, all that are valid
	Complete               Completer
	IsSet                  bool // the user gave it

	parse  func(text string) error
	format func() string
}

// Set parses one occurrence of the parameter.
func (p *Parameter) Set(text string) error {
	p.IsSet = true
	return p.parse(text)
}

// String returns the parameter's value, which is its default until Set.
func (p *Parameter) String() string { return p.format() }

// Type returns its ValueType.
func (p *Parameter) Type() string { return string(p.ValueType) }

// RestrictTo restricts the parameter to frontEnds. One that changes only how a result is printed is for the FrontEndCommandLine.
func (p *Parameter) RestrictTo(frontEnds FrontEnd) *Parameter {
	p.FrontEnds &= frontEnds
	return p
}

// WithShorthand gives the flag a one-letter form.
func (p *Parameter) WithShorthand(letter string) *Parameter {
	p.Shorthand = letter
	return p
}

func (s *ParameterSet) add[T any](target *T, valueType ValueType, name, usage string, parse func(string) (T, error)) *Parameter {
	p := &Parameter{Name: name, Usage: usage, ValueType: valueType, FrontEnds: FrontEndCommandLine | FrontEndHTTP}
	p.format = func() string { return fmt.Sprint(*target) }
	p.parse = func(text string) (err error) {
		*target, err = parse(text)
		return err
	}
	s.Flags = append(s.Flags, p)
	return p
}

// DeclareBool declares a flag that is false unless given.
func (s *ParameterSet) DeclareBool(target *bool, name, usage string) *Parameter {
	return s.add(target, TypeBool, name, usage, strconv.ParseBool)
}

// DeclareCount declares a number that cannot be negative.
func (s *ParameterSet) DeclareCount(target *int, name string, defaultValue int, usage string) *Parameter {
	*target = defaultValue
	return s.add(target, TypeCount, name, usage, func(text string) (int, error) {
		count, err := strconv.ParseUint(text, 0, 64)
		return int(min(count, math.MaxInt32)), err // nothing that riffle counts is larger
	})
}

// DeclareInt declares a number that is zero unless given.
func (s *ParameterSet) DeclareInt(target *int, name, usage string) *Parameter {
	return s.add(target, TypeInt, name, usage, func(text string) (int, error) {
		number, err := strconv.ParseInt(text, 0, 0)
		return int(number), err
	})
}

// DeclareText declares a string.
func (s *ParameterSet) DeclareText(target *string, name, defaultValue, usage string) *Parameter {
	*target = defaultValue
	return s.add(target, TypeString, name, usage, func(text string) (string, error) { return text, nil })
}

// DeclarePath declares the path of a file, which no remote user can give.
func (s *ParameterSet) DeclarePath(target *string, name, usage string) *Parameter {
	return s.DeclareText(target, name, "", usage).RestrictTo(FrontEndLocal)
}

// DeclareChoice declares one of a few words, in any letter case. The first is the default.
func (s *ParameterSet) DeclareChoice[T ~string](target *T, name, usage string, choices ...T) *Parameter {
	*target = choices[0]
	words := sliceutil.Map(choices, func(choice T) string { return string(choice) })
	p := s.add(target, TypeChoice, name, usage+": "+strings.Join(words, ", "), func(text string) (T, error) {
		if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return choices[0], fmt.Errorf("use one of %s", strings.Join(words, ", "))
	})
	p.Choices = words
	return p
}

// DeclareList declares a repeatable flag. Each occurrence is one item.
func (s *ParameterSet) DeclareList(target *[]string, name, usage string) *Parameter {
	return s.addList(target, name, usage, func(text string) []string { return []string{text} })
}

// DeclareCommaList declares a repeatable flag. Each occurrence may hold several items, with commas between them.
func (s *ParameterSet) DeclareCommaList(target *[]string, name, usage string) *Parameter {
	return s.addList(target, name, usage, func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	})
}

func (s *ParameterSet) addList(target *[]string, name, usage string, split func(string) []string) *Parameter {
	p := s.add(target, TypeList, name, usage, func(text string) ([]string, error) { return append(*target, split(text)...), nil })
	p.format = func() string { return strings.Join(*target, ",") }
	return p
}

// MarkExclusive rejects a call that has more than one of the named flags.
func (s *ParameterSet) MarkExclusive(names ...string) {
	s.ExclusiveFlagSets = append(s.ExclusiveFlagSets, names)
}

func (s *ParameterSet) checkExclusive() error {
	for _, names := range s.ExclusiveFlagSets {
		var setNames []string
		for _, flag := range s.Flags {
			if flag.IsSet && slices.Contains(names, flag.Name) {
				setNames = append(setNames, flag.Name)
			}
		}
		if len(setNames) > 1 {
			return catalog.RequestErrorf("the parameters %s cannot be given together", strings.Join(setNames, " and "))
		}
	}
	return nil
}

// addResolver adds a step that fills a field once the catalog is open.
func (s *ParameterSet) addResolver(resolve func(env *Env, args []string) error) {
	s.resolvers = append(s.resolvers, resolve)
}

// DeclareFormat declares --format, for the command line. The first of formats is the default.
func (s *ParameterSet) DeclareFormat(target *report.Format, formats ...report.Format) *Parameter {
	return s.DeclareChoice(target, "format", "the output format", formats...).RestrictTo(FrontEndCommandLine)
}
