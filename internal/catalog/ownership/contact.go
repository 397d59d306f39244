package ownership

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
)

// Contact is a user or group, with its email and chat addresses.
type Contact struct {
	catalog.Summary
	Email         string `json:"email,omitempty"`
	Chat          string `json:"chat,omitempty"`
	IsDeactivated bool   `json:"former,omitempty"`
}

// ListAddresses returns the contact's non-empty addresses that differ from its name.
func (c *Contact) ListAddresses() []string {
	return slices.DeleteFunc([]string{c.Email, c.Chat}, func(address string) bool { return address == "" || address == c.Name })
}

// ReadContact returns the contact details of the user or group n.
func ReadContact(c *catalog.Catalog, n model.NodeIndex) Contact {
	props := c.Graph.Node(n).Props
	contact := Contact{Summary: c.BuildSummary(n), Email: props.Text(model.PropEmail), Chat: props.Text(model.PropChat)}
	if key := contact.ID.Key(); contact.Email == "" && strings.Index(key, "@") > 0 && !strings.ContainsAny(key, " /") {
		contact.Email = key
	}
	contact.IsDeactivated = contact.Flags.HasAny(model.FlagDeactivated)
	return contact
}
