package catalog_test

import (
	"testing"

	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestAuthorRequiresUniqueAccountMatch(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", "user:ann@a.example owns t", "user:bob@a.example owns t", "user:bob@b.example owns t",
		`{"type":"node","id":"user:u7","props":{"email":"Cy@a.example"}}`)
	for account, expected := range map[string]model.ID{"ann": "user:ann@a.example", "ANN@a.example": "user:ann@a.example", "bob": "user:bob", "cy": "user:u7", "user:u7": "user:u7"} {
		graphtest.AssertEqual(t, fixture.ResolveAuthor(account).ID, expected)
	}
}
