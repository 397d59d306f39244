package operation

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
)

func TestRemoteFrontEndsOfferNoWriteAndNoPath(t *testing.T) {
	for _, frontEnd := range []FrontEnd{FrontEndSSH, FrontEndHTTP} {
		for _, op := range ListOfferedOperations(frontEnd) {
			spec, parameters := op.Describe(), op.NewCall(frontEnd).Parameters
			if spec.WritesStore {
				t.Errorf("%s writes, and is offered remotely", spec.Name)
			}
			for _, flag := range parameters.Flags {
				if flag.FrontEnds&frontEnd != 0 && (strings.Contains(flag.Usage, "`file`") || strings.Contains(flag.Usage, "`directory`")) {
					t.Errorf("%s --%s takes a path, and is offered remotely; declare it with Path", spec.Name, flag.Name)
				}
			}
		}
	}
}

func TestDefaultsAreLocalAndNeedTheFullGraph(t *testing.T) {
	spec := Spec{Name: "new"}
	if !spec.IsOffered(FrontEndLocal) || spec.IsOffered(FrontEndSSH) || spec.IsOffered(FrontEndHTTP) {
		t.Error("a zero Spec must be offered only locally")
	}
	if _, unsupported := errors.AsType[*catalog.UnsupportedError](spec.CheckBackend(catalog.CanTraverse)); !unsupported {
		t.Error("a zero Spec must be rejected on a lake")
	}
	if writer := (Spec{RemoteFrontEnds: FrontEndSSH | FrontEndHTTP, WritesStore: true}); writer.IsOffered(FrontEndSSH) || writer.IsOffered(FrontEndHTTP) {
		t.Error("a write must never be offered remotely")
	}
}

func TestHTTPOperationsCanBeServed(t *testing.T) {
	for _, op := range ListOfferedOperations(FrontEndHTTP) {
		spec, parameters := op.Describe(), op.NewCall(FrontEndHTTP).Parameters
		if spec.SkipsCatalog {
			t.Errorf("%s needs Env.Host, which HTTP lacks", spec.Name)
		}
		if parameters.Arguments.MaxCount > 0 && len(parameters.Arguments.Query) == 0 {
			t.Errorf("%s has positional arguments, and names no query parameter for them", spec.Name)
		}
		if parameters.Page != nil && !op.ResultType().Implements(reflect.TypeFor[PagedResult]()) {
			t.Errorf("%s calls DeclarePaging, and its result %s is not a PagedResult", spec.Name, op.ResultType())
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, op := range ListOfferedOperations(FrontEndLocal) {
		spec := op.Describe()
		names := append([]string{spec.Name}, spec.Aliases...)
		for _, flag := range op.NewCall(FrontEndLocal).Parameters.Flags {
			names = append(names, spec.Name+" --"+flag.Name)
		}
		for _, name := range names {
			if seen[name] {
				t.Errorf("%q is declared twice", name)
			}
			seen[name] = true
		}
	}
}

func TestPagesCoverAListExactlyOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		items := random.Perm(random.IntN(30))
		var listed []int
		for page, hasNext := (Page{Limit: random.IntN(8)}), true; hasNext; page.Offset = page.EndOffset() {
			list := catalog.ResultList[int]{TotalCount: len(items), Results: page.SelectItems(sliceutil.Head(items, page.EndOffset()))}
			listed, hasNext = append(listed, list.Results...), page.HasNext(list)
		}
		if !slices.Equal(listed, items) {
			t.Fatalf("the pages hold %v, expected %v", listed, items)
		}
	}
}

func TestEmptyPageIsNotNil(t *testing.T) {
	if (Page{Limit: 10}).SelectItems([]int(nil)) == nil {
		t.Error("an empty page is nil, which is encoded as null")
	}
}

func TestCallRejectsExclusiveParametersGivenTogether(t *testing.T) {
	definition := Definition[ScopeFlags, bool]{
		Declare: (*ParameterSet).DeclareScope,
		Run:     func(context.Context, *Env, *ScopeFlags) (bool, error) { return true, nil },
	}
	for _, values := range []map[string]string{{"direction": "upstream"}, {"direction": "upstream", "any-relation": "true"}} {
		call := definition.NewCall(FrontEndHTTP)
		for _, flag := range call.Parameters.Flags {
			if value, isGiven := values[flag.Name]; isGiven && flag.Set(value) != nil {
				t.Fatalf("%s rejects %q", flag.Name, value)
			}
		}
		_, err := call.Run(t.Context(), &Env{}, nil)
		if _, isRejected := errors.AsType[*catalog.RequestError](err); isRejected != (len(values) > 1) {
			t.Errorf("the parameters %v give the error %v", values, err)
		}
	}
}
